// The types of an input's fields, as `inputs.fields` declares them, or as a signature and the
// examples imply them.
#pragma once

#include "base/error.h"
#include "base/value.h"

typedef enum {
    SHAPE_UNKNOWN, // takes any value; only examples supply them
    SHAPE_INT,
    SHAPE_FLOAT,
    SHAPE_BOOL,
    SHAPE_WORD,   // text that is not empty and has no white space
    SHAPE_STRING, // or bytes
    SHAPE_LIST,   // or a set, or a tuple of any length
    SHAPE_TUPLE,  // a list with one item for each member
    SHAPE_RECORD, // a map or an object, whose members are found by their keys
    SHAPE_LENGTH, // a field that holds the length of another, so it is never chosen freely
} ShapeKind;

typedef struct Shape Shape;

// Where a field stands in a call.
typedef enum {
    FIELD_ARGUMENT, // the parameter at its position; also any field of a program, and any member
    FIELD_REST,     // a list of all further arguments
    FIELD_KEYWORD,  // an argument that is passed only by its name
    FIELD_RECEIVER,
    FIELD_GLOBAL,
} FieldRole;

typedef struct {
    const char *name; // NULL in a tuple
    const Shape *shape;
    FieldRole role;
} Field;

typedef Array(Field) Fields;

struct Shape {
    ShapeKind kind;
    bool is_bounded; // a number from `low` to `high`
    double low, high;
    bool is_nullable;
    const Shape *item; // of a list
    Fields members;    // of a tuple or a record
    // The field or member beside it whose length it is. A SHAPE_INT is at most that length, and a
    // list has it too.
    const char *of;

    // The rest is never declared.
    bool is_optional;     // an argument or a member that may be left out
    bool is_fixed;        // it is opaque wherever it was seen, and is never varied
    bool is_copied;       // it has a class or the like, so values come only from `seen`
    uint32_t other_kinds; // a bit for each further ValueKind that was seen or suggested, and fits
    uint8_t bits;         // of a number's type, whose whole range fits whatever the bounds; or 0
    bool is_unsigned;
    bool is_bytes;
    size_t shortest, longest; // of a list or a text whose room is fixed; `longest` is 0 otherwise
    Values seen; // a few that it had in the examples or may have, which any call can be given
};

// Reads a type such as `int(1..9)`, `list(word)` or `length(xs)`. `origin` starts the message.
MUST_CHECK Error *shape_parse(Arena *arena, const char *origin, const char *text,
                              const Shape **shape);
// The text of a type, which shape_parse reads back.
const char *shape_name(Arena *arena, const Shape *shape);
