// A function of a project as a `function:` subject, for when no test leads to it.
#pragma once

#include "difftest/functions.h"

typedef struct {
    Difftest *difftest; // NULL when there is an error
    Array(Session *) sessions;
    Error *error;
    size_t broken; // the version that has the error
} FunctionAlone;

// `tester` has all but the sessions and the lanes of its variants. It lives in `arena`.
FunctionAlone function_alone_open(Arena *arena, const FunctionsRequest *request, size_t function,
                                  DifftestRequest tester);
// Adds its runs and builds to `*work`. Takes a zeroed one, and leaves one.
void function_alone_close(FunctionAlone *alone, SessionWork *work);

// The project's settings with that subject. Only what describes the project's tests, or another
// subject and its inputs, is taken out, so `allow` and the limits hold for it too.
Config function_alone_config(Arena *arena, const Target *project, const char *path,
                             const char *name);
