// The exception that a function raised, which its driver reports, or that a program died of, which
// is read from what an interpreter printed last.
#pragma once

#include "run/runner.h"

// The exit status of a function's driver that cannot call it; see runtime/node/subject.cjs.
enum { EXCEPTION_CANNOT_CALL = 125 };

typedef struct {
    Str type;                 // empty when it died of none
    Str complaint;            // stderr without the traceback's frames, which move with every edit
    const Language *language; // of the traceback; NULL when it died of none
} Exception;

// The exception that ended a program, or a function's file as it loaded.
Exception exception_of(Arena *arena, const Outcome *outcome);

// Makes the outcome that of a function that raised an exception of this class.
void exception_set(Arena *arena, Str class_name, Outcome *outcome);
// Calls exception_set if a plain run of a function's driver has reported an exception.
void exception_take_reported(Arena *arena, Outcome *outcome);

// Whether a plain run ended before the subject could start, as with a syntax error, a missing
// module or a function that is not there.
bool exception_stops_loading(Arena *arena, const Config *config, const Outcome *outcome);
