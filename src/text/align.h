// Which lines two texts share.
#pragma once

#include "base/str.h"

// Lines [old_start, old_end) became lines [new_start, new_end). They count from 0.
typedef struct {
    size_t old_start, old_end, new_start, new_end;
} LineChange;

typedef Array(LineChange) LineChanges;

// The runs of changed lines, in order. They are the fewest lines possible, unless thousands of
// lines moved. Memory grows with the number of lines alone.
LineChanges align_lines(Arena *arena, Strs before, Strs after);
