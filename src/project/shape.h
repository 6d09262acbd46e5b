// The types of an input's fields, as `inputs.fields` declares them or a signature implies them.
#pragma once

#include "base/error.h"

typedef enum {
    SHAPE_UNKNOWN, // takes any value; only examples supply them
    SHAPE_INT,
    SHAPE_FLOAT,
    SHAPE_BOOL,
    SHAPE_WORD, // text that is not empty and has no white space
    SHAPE_STRING,
    SHAPE_LIST,
    SHAPE_TUPLE,  // a list with one item for each member
    SHAPE_RECORD, // a map with one key for each member
    SHAPE_LENGTH, // a field that holds the length of another, so it is never chosen freely
} ShapeKind;

typedef struct Shape Shape;

typedef struct {
    const char *name; // NULL in a tuple
    const Shape *shape;
} Field;

typedef Array(Field) Fields;

struct Shape {
    ShapeKind kind;
    bool is_bounded; // a number from `low` to `high`
    double low, high;
    bool is_nullable;
    const Shape *item; // of a list
    Fields members;    // of a tuple or a record
    const char *of;    // the field whose length it is
};

// Reads a type such as `int(1..9)`, `list(word)` or `length(xs)`. `origin` starts the message.
MUST_CHECK Error *shape_parse(Arena *arena, const char *origin, const char *text,
                              const Shape **shape);
// The text of a type, which shape_parse reads back.
const char *shape_name(Arena *arena, const Shape *shape);
