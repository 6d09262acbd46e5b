// With --test, the search sees only some tests. Its patches must still not break the others.
#pragma once

#include "engine/engine.h"

// Keeps the first patch that breaks no test of the whole suite, and drops the others.
// `broken` gets the tests that those break.
MUST_CHECK Error *widen_check(Arena *arena, const Request *request, FixResult *result,
                              Strings *broken);
