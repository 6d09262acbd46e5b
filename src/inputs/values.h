// Values of a shape: checking, making, varying and simplifying them.
#pragma once

#include "base/random.h"
#include "base/value.h"
#include "project/shape.h"

// What stands for a field that a call does not have.
Value value_left_out(void);
bool value_is_left_out(const Value *value);

// Of a list, in items; of a text or bytes, in bytes. False for any other value.
bool value_size(const Value *value, size_t *size);
// Whether it fits SHAPE_WORD.
bool text_is_word(Str text);
// The least and the largest number that fit.
void shape_limits(const Shape *shape, double *low, double *high);
bool value_fits(const Shape *shape, const Value *value);
// The member of that name, or NULL.
const Field *shape_member(const Shape *shape, Str name);
// The shape of an item of a value that has this shape.
const Shape *shape_of_item(const Shape *shape, const Value *whole, size_t index);

// What one input is made from.
typedef struct {
    Arena *arena;
    Random *random;
    Values favoured; // numbers and texts, from examples and from the source
    Values made;     // the scalars of this input so far, which later ones may tie with
    int64_t reach;   // of most numbers, either side of 0; chosen when it is 0
    bool is_positive;
} ValueGenerator;

// It is left out where nothing of that shape can be made.
Value value_make(ValueGenerator *generator, const Shape *shape);
// A value near `value`.
Value value_vary(ValueGenerator *generator, const Shape *shape, const Value *value);
// Values that are simpler by one step, the largest step first. They may lie outside the shape's
// bounds.
Values value_simplify(Arena *arena, const Shape *shape, const Value *value);
// Appends every number and text in a value.
void value_scalars(Arena *arena, const Value *value, Values *scalars);
