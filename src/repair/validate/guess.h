// Guessing relations: each pattern is tried with each of the things that may hold of it.
#pragma once

#include "oracle/tally.h"

// Appends the relations that hold on most of the sources for the subject behind `asker`, the best
// first. They are made in `arena`.
MUST_CHECK Error *guess_relations(Arena *arena, const Theory *theory, Asker *asker, Inputs sources,
                                  Tallies *guesses);
