// A diff in what a test printed, in the plain or the unified format, however it is indented.
#pragma once

#include "base/str.h"

// Its lines are trimmed, and empty ones are left out.
typedef struct {
    Strs sides[2]; // the lines that only the first file has, and only the second
    Strs context;
} PrintedDiff;

// Takes the hunks with which `rest` begins. False, with `rest` as it was, when there is no whole
// one.
bool printed_diff_take(Arena *arena, Str *rest, PrintedDiff *diff);
