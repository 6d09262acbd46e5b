// This is no shell. It only splits text into commands and words, and keeps each word as it was
// typed, so that the real shell expands the patterns and variables later.
#pragma once

#include "base/str.h"

typedef struct {
    Str typed;
    Str text; // without its quotes; a NUL follows it
} Word;

typedef Array(Word) Words;

// The words up to the next operator or redirection. `*after` gets that operator, and the cursor
// moves past it.
Words words_next_command(Arena *arena, const char **cursor, Str *after);
Words words_from(Words words, size_t start);
// Each word follows a space.
const char *words_as_typed(Arena *arena, Words words);
bool words_have(Words words, const char *text);

bool word_is_flag(Word word);
bool word_is_assignment(Word word);
// Whether the last name of its path is one of `names`.
bool word_is_program(Word word, const char *names);
// Whether a shell takes the text as one word, and changes nothing in it.
bool word_is_plain(Str text);
