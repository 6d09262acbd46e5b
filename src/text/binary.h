// The hunks of `git diff --binary`: a whole file, or a delta from another, which zlib has packed
// and base 85 spells.
#pragma once

#include "base/str.h"

enum { BINARY_LARGEST = 256 << 20 };

typedef struct {
    bool is_delta;
    size_t size; // once unpacked
    Str packed;  // its `data` is NULL when there is no hunk
} BinaryHunk;

// Appends the bytes that one line of a hunk spells. False when it is no such line.
bool binary_read_line(Str line, Buffer *packed);

typedef enum {
    BINARY_DONE,
    BINARY_DAMAGED,
    BINARY_TOO_LARGE,
    BINARY_OTHER_FILE, // the delta starts from a file of another size
} BinaryResult;

BinaryResult binary_apply(Arena *arena, const BinaryHunk *hunk, Str before, Str *after);
