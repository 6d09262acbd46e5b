// What a function's definition says about its arguments.
#pragma once

#include "lang/unit.h"
#include "project/shape.h"

// The function of that name, which may have dots, or NULL.
const Node *signature_find(Arena *arena, const Unit *unit, const char *name);
// The outermost function below `node` that lies within a span, or NULL.
const Node *signature_within(const Node *node, Span span);
// The name by which a function is known, without that of its class.
Str signature_name(const Node *function);
// The shape that a type or an annotation implies.
Shape *signature_shape(Arena *arena, const Type *type);
// A function's parameters, with the shapes that their types or annotations imply. `*required` is
// how many of them have no default.
Fields signature_fields(Arena *arena, const Node *function, size_t *required);
