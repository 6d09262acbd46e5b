// One spelling for equal JSON values, so that a function's result matches however it was written.
#pragma once

#include "base/str.h"

// Without spaces, with keys in order, and with reals rounded to 12 digits, so that 2.0 is 2. False
// when the text is not one JSON value.
bool canonical_json(Arena *arena, Str text, Str *canonical);
