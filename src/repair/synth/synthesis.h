// Filling a hole from the values that its site records.
#pragma once

#include "repair/validate/decide.h"

// Replaces the hole with the best way found to fill it, which lives in `arena`; or leaves it no
// better.
MUST_CHECK Error *synthesise(Decider *decider, Arena *arena, Candidate *hole, double ceiling);
