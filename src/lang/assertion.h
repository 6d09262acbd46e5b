// A call with its result, as one line of a test.
#pragma once

#include "base/value.h"
#include "lang/language.h"

// NULL when the language cannot say it in one line.
const char *assertion_write(Arena *arena, const Syntax *syntax, const char *function,
                            Values arguments, const Value *result);
