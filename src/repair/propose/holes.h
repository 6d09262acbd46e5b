// Asking the sources of candidates to fill a hole. propose.c has their table.
#pragma once

#include "repair/decide.h"

// Replaces a hole with the best filling that a source finds for at most `ceiling` in all, which
// lives in `arena`; or leaves it no better.
MUST_CHECK Error *propose_filling(Decider *decider, Arena *arena, Candidate *hole, double ceiling);
