// Reading, from what an interpreter printed last, which exception a program died of.
#pragma once

#include "run/runner.h"

typedef struct {
    Str type;                 // empty when it died of none
    Str complaint;            // stderr without the exception's frames, which move with every edit
    const Language *language; // of the traceback; NULL when it died of none
} Exception;

Exception exception_of(Arena *arena, const Outcome *outcome);

// Whether a plain run ended before the subject could start, as with a syntax error, a missing
// module or a function that is not there.
bool exception_stops_loading(Arena *arena, const Config *config, const Outcome *outcome);
