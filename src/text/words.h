// Splitting shell text, or a variable such as CFLAGS, into words. This is no shell: nothing is
// expanded.
#pragma once

#include "base/str.h"

// Appends the words between spaces outside quotes, without quotes and backslashes, as a shell
// would. Takes NULL. False when a shell would do more: expand, redirect or join commands.
bool words_split(Arena *arena, const char *text, Strings *words);

typedef struct {
    Str typed; // as it stands in the text, so that the real shell can expand it later
    Str text;  // without its quotes; a NUL follows it
} Word;

typedef Array(Word) Words;

// The words up to the next operator or redirection; a subshell is one word. `*after` gets that
// operator, and the cursor moves past it.
Words words_next_command(Arena *arena, const char **cursor, Str *after);
Words words_from(Words words, size_t start);
// Each word follows a space.
const char *words_as_typed(Arena *arena, Words words);
bool words_have(Words words, const char *text);

bool word_is_flag(Word word);
// Whether it is of the form NAME=value.
bool word_is_assignment(const char *text);
// Whether the last name of its path is one of `names`.
bool word_is_program(Word word, const char *names);
// Whether a shell takes the text as one word, and changes nothing in it.
bool word_is_plain(Str text);
