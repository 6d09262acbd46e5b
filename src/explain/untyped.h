// Finding out what a function takes, where neither an annotation nor an example says.
#pragma once

#include "difftest/comparison.h"

// Gives each field of unknown shape the one on which the function most often returns a value and
// takes the most paths. `function` may be NULL.
MUST_CHECK Error *untyped_resolve(Arena *arena, const Node *function, Comparator comparator,
                                  uint64_t seed, Domain *domain);
