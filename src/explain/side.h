// What one version did on an input, in the terms in which two versions are compared.
#pragma once

#include "explain/contrast.h"
#include "oracle/session.h"

// What counts besides the output or result, and how a run ends.
typedef struct {
    bool errors; // stderr
    bool files;  // what is written into the project
} Observed;

// `box` is where it ran. The side is made in `arena`, and keeps nothing of the outcome.
Side side_of(Arena *arena, const Session *session, const Box *box, Observed observed,
             const Outcome *outcome);
