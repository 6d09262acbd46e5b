// What a project's tests do with the code that a patch from elsewhere changes.
#pragma once

#include "difftest/function.h"
#include "project/changeset.h"

typedef struct Exercise {
    Strings flipped;            // the tests that pass with the patch, and not on the old code
    FunctionSubjects functions; // those that it changes
    Strings notes;              // on the changed code that no test builds or runs
    const char *unrun;          // the first of those, as a phrase; or NULL
} Exercise;

// Runs the patched project's tests with the changed functions traced. `flipped` is set before. The
// session's baseline is another afterwards. Tracing that fails is no error, and leaves nothing
// known.
MUST_CHECK Error *exercise_take(Arena *arena, Session *session, const Changeset *changeset,
                                bool wants_inputs, Exercise *exercise);
