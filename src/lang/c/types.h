// C's types in the neutral form.
#pragma once

#include "base/map.h"
#include "lang/c/clang.h"
#include "lang/type.h"
#include "term.h"

extern const Type c_void, c_char, c_int, c_unsigned, c_long, c_unsigned_long, c_double, c_pointer,
    c_string;

// The types of one translation unit, each converted once.
typedef struct {
    const Clang *clang;
    Arena *arena;
    Map by_spelling;
} CTypeTable;

// Its name has no qualifiers and no typedef names.
const Type *c_type_from_clang(CTypeTable *table, CXType type);

// How a value of the type is held; SCALAR_NONE when formulas cannot handle it.
Scalar c_scalar(const Type *type);
// The type after the integer promotions.
const Type *c_promoted(const Type *type);
// The type of arithmetic on two numbers.
const Type *c_common(const Type *a, const Type *b);
const Type *c_pointer_to(Arena *arena, const Type *target);
// The pointer that stands for an array, as when that is a parameter.
const Type *c_decayed(Arena *arena, const Type *array);
