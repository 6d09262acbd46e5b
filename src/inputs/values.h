// Values of a shape: checking, inferring, making, varying and simplifying them.
#pragma once

#include "base/random.h"
#include "base/value.h"
#include "project/shape.h"

bool value_fits(const Shape *shape, const Value *value);
// The shape, widened so that it also describes `value`, as far as one can.
const Shape *shape_widen(Arena *arena, const Shape *shape, const Value *value);

// What one input is made from.
typedef struct {
    Arena *arena;
    Random *random;
    Values favoured; // numbers and texts, from examples and from the source
    Values made;     // the scalars of this input so far, which later ones may tie with
    int64_t reach;   // of most numbers, either side of 0; chosen when it is 0
    bool is_positive;
} ValueGenerator;

Value value_make(ValueGenerator *generator, const Shape *shape);
// A value near `value`.
Value value_vary(ValueGenerator *generator, const Shape *shape, const Value *value);
// Values that are simpler by one step, the largest step first. They may lie outside the shape's
// bounds.
Values value_simplify(Arena *arena, const Shape *shape, const Value *value);
// Appends every number and text in a value.
void value_scalars(Arena *arena, const Value *value, Values *scalars);
