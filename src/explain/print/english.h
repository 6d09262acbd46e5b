// Expressions in English.
#pragma once

#include "explain/predicate/expr.h"

// Of a condition or a number, as in "y < x < z" or "len(xs)".
const char *english_of(Arena *arena, const Expr *expr);
