// The text of a `command` subject, with its places for the input. The input only ever becomes
// arguments, never shell text.
#pragma once

#include "base/error.h"

typedef struct {
    // For the shell, which gets the input in variables; NULL when no shell is needed.
    const char *script;
    Strings words;                            // of the text, unquoted
    Strings settings;                         // the NAME=value that come before the words
    bool takes_file, takes_text, takes_words; // {file}, {input} and {args}
    const char *extension;                    // that follows {file}, as in ".json"; or ""
} Template;

Template template_read(Arena *arena, const char *text);

static inline bool template_reads_stdin(const Template *template) {
    return !template->takes_file && !template->takes_text && !template->takes_words;
}

// The arguments that run the command on an input. `file` holds it, but for `extension`.
Strings template_fill(Arena *arena, const Template *template, const char *file, Str input);
