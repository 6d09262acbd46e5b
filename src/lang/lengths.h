// Where a buffer is only an address, a number beside it says how long it is.
#pragma once

#include "lang/unit.h"

// Each is NULL when there is none.
typedef struct {
    const Symbol *length;   // the number of its items
    const Symbol *capacity; // the number for which it has room
} BufferBounds;

// Guesses, by names and places, which of a function's parameters or of a record's members are the
// bounds of the one at `index`. Several buffers may have one length, as in `dot(a, b, n)`.
BufferBounds buffer_bounds(Arena *arena, Symbols siblings, size_t index);
// The same for a parameter, with what the function's code shows of how it is used.
BufferBounds parameter_bounds(Arena *arena, const Node *function, size_t index);
// Whether the code uses a pointer as one to a single value.
bool parameter_is_single(const Node *function, const Symbol *parameter);
