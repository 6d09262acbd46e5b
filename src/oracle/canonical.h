// One spelling for equal JSON values, so that a function's result matches however it was written.
#pragma once

#include "base/str.h"

// Without spaces, with keys in order, and with reals rounded to 12 digits, so that 2.0 is 2. False
// when the text is not one JSON value.
bool canonical_json(Arena *arena, Str text, Str *canonical);
// Rewrites what only a lenient reader takes for JSON, such as ['a', True,], so that every runtime
// reads it. Other text stays as it is.
Str canonical_strict_json(Arena *arena, Str text);
