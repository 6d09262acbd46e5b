// Calling a `function:` subject on a case. Its stdin holds the arguments as parts; see layout.h.
#pragma once

#include "layout.h"

enum { CALL_MAX_ARGUMENTS = 32 };

// What the driver uses. run/runners/c/function.c declares the same. The first sets the variables at
// `addresses`, which stand for the parameters.
void darn_call_begin(const FunctionLayout *function, void *const *addresses);

// Each prints the result as one line.
void darn_call_put_value(void *result);
void darn_call_put_real(double real, int is_float);
void darn_call_put_character(char character);
// What the pointers among the arguments point to by now: one alone, several in an array, and null
// for none.
void darn_call_put_arguments(void);
