// Values of a shape: checking, inferring, making, varying and simplifying them.
#pragma once

#include "base/datum.h"
#include "base/random.h"
#include "project/shape.h"

bool value_fits(const Shape *shape, const Datum *value);
// The shape, widened so that it also describes `value`, as far as one can.
const Shape *shape_widen(Arena *arena, const Shape *shape, const Datum *value);

// What one input is made from.
typedef struct {
    Arena *arena;
    Random *random;
    Data favoured; // numbers and texts, from examples and from the source
    Data made;     // the scalars of this input so far, which later ones may tie with
    int64_t reach; // of most numbers, either side of 0; chosen when it is 0
    bool is_positive;
} Mint;

Datum value_make(Mint *mint, const Shape *shape);
// A value near `value`.
Datum value_vary(Mint *mint, const Shape *shape, const Datum *value);
// Values that are simpler by one step, the boldest first. They may lie outside the shape's bounds.
Data value_simplify(Arena *arena, const Shape *shape, const Datum *value);
// Appends every number and text in a value.
void value_scalars(Arena *arena, const Datum *value, Data *scalars);
