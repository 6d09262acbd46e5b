// A user's file that darn appends to as things happen.
#pragma once

#include "base/error.h"

typedef struct {
    const char *path; // NULL when it is closed
    int descriptor;
} Journal;

// Creates the file, for its owner's eyes only, unless it exists.
MUST_CHECK Error *journal_open(Arena *arena, const char *path, Journal *journal);
void journal_close(Journal *journal);
// Appends in one piece, even when other processes append too.
MUST_CHECK Error *journal_append(Arena *arena, const Journal *journal, Str bytes);
