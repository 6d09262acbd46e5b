// What a project's tests do with the code that a patch from elsewhere changes.
#pragma once

#include "oracle/calls.h"
#include "project/changeset.h"

// A changed function.
typedef struct {
    const char *path, *name;
    Strs inputs;          // the arguments that the tests pass to it
    Strs flipping_inputs; // those that the flipped tests pass
} Exercised;

typedef struct Exercise {
    Strings flipped; // the tests that pass with the patch, and not on the old code
    Array(Exercised) functions;
    Strings notes;     // on the changed code that no test builds or runs
    const char *unrun; // the first of those, as a phrase; or NULL
} Exercise;

// Runs the patched project's tests with the changed functions traced. `flipped` is set before. The
// session's baseline is another afterwards. Tracing that fails is no error, and leaves nothing
// known.
MUST_CHECK Error *exercise_take(Arena *arena, Session *session, const Changeset *changeset,
                                bool wants_inputs, Exercise *exercise);

// NULL when that function was not traced.
const Exercised *exercise_find(const Exercise *exercise, const char *path, const char *name);
