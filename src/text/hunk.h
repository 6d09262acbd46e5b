// One "@@" section of a unified diff, as the reader leaves it for patch_apply.
#pragma once

#include "base/str.h"

typedef struct {
    char sign; // ' ', '-' or '+'
    Str text;  // without its "\n"
    bool has_newline;
} HunkLine;

typedef struct Hunk {
    const char *place; // its own file and line, for messages
    size_t old_start;  // the lines of the old file that come before it
    size_t old_count;
    Array(HunkLine) lines;
    size_t presumed; // how many of the last were missing, and are taken for blank context
} Hunk;
