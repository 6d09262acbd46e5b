// What the failing cases' outputs say about the program's messages.
#pragma once

#include "base/str.h"

// Where the program printed `old` between `before` and `after`, `new` was expected.
typedef struct {
    Str before, old, new, after;
} ClueDifference;

typedef struct {
    Array(ClueDifference) differences;
    Strs missing_lines; // expected and not printed, without their line ends
    Strs inputs;        // of failing cases
    Strs expected;
} Clues;

// Adds what one failing case shows.
void clues_add(Arena *arena, Clues *clues, Str input, Str expected, Str actual);
