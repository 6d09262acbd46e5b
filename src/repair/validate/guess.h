// Guessing relations: each pattern is tried with each of the things that may hold of it.
#pragma once

#include "oracle/relation/tally.h"

// Appends the relations that hold on most of the sources for the subject behind `memo`, the best
// first. They are made in `arena`.
MUST_CHECK Error *guess_relations(Arena *arena, const RelationEnvironment *environment,
                                  OutcomeMemo *memo, Inputs sources, RelationTallies *guesses);
