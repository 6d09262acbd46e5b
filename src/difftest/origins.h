// Capturing the calls that tests make, and choosing few and diverse ones to start from.
#pragma once

#include "difftest/functions.h"

typedef struct {
    CallOrigins origins; // the part that does not depend on other versions
    FunctionsCalls calls;
} ChosenOrigins;

// Runs the request's tests on `source`, its warm variant with hooks, until each function has enough
// calls. Sets `chosen`, by function. When the Stop is due, they are chosen from the calls so far.
MUST_CHECK Error *origins_capture(Arena *arena, const FunctionsRequest *request, Variant *source,
                                  ChosenOrigins *chosen);
