// C's types as the table from which the runtime reads and builds values; see runtime/c/layout.h.
#pragma once

#include "base/value.h"
#include "lang/lengths.h"

typedef struct {
    uint32_t site;
    // Whose code says how its parameters are used. With NULL they have no lengths.
    const Node *function;
    Symbols parameters, globals;
    const Type *result;
    bool is_variadic;
    bool is_repeatable; // see FunctionLayout
} CLayoutRequest;

// Declares the two structs, as `darn_layout` and `darn_function`.
extern const char c_layout_declarations[];

// Defines `darn_function_layout` and its table, both static, on one line.
void c_layouts_write(Buffer *out, const CLayoutRequest *request);
// Whether the runtime can make a value of the type with no live one to start from.
bool c_can_build(const Type *type);
// The type's name, without the place that an unnamed one is known by.
const char *c_type_name(Arena *arena, const Type *type);

// The parts of a list of `arguments` and a map of `globals`; see runtime/c/layout.h. Its data is
// NULL when C has nothing like one of the values.
Str c_parts_of(Arena *arena, Values arguments, Values globals);
