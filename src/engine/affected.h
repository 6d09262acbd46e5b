// Which tests a change since a revision can affect, and why.
#pragma once

#include "engine/live.h"

typedef struct {
    const char *noun; // "case" or "test"
    TestSelection selection;
} AffectedResult;

// Runs every test of the working tree, to learn what each reaches. `flags` are those of the
// request's configuration.
MUST_CHECK Error *engine_affected(Arena *arena, const Request *request, const Flags *flags,
                                  const char *since, AffectedResult *result);
