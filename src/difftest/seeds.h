// Choosing the captured calls of a function that inputs are made from.
#pragma once

#include "difftest/origins.h"

typedef struct {
    CallOrigin origin;
    bool is_key;   // a key test makes it
    bool is_near;  // its test reaches the change
    bool is_hit;   // it does so itself
    uint64_t path; // equal for tests that run the same statements of the function
} Seed;

typedef Array(Seed *) Seeds;

typedef struct {
    const Node *function;
    Seeds seeds;          // at least one
    const Map *redefined; // the names of the values that the versions define differently
    bool is_hasty;
    bool is_costly; // to get to an origin
} SeedChoice;

// Sets the origins and the calls of `chosen`, in `arena`: those of the key tests first, then those
// that reach the change, and then those that are unlike the others.
void seeds_choose(Arena *arena, Arena *scratch, const SeedChoice *choice, ChosenOrigins *chosen);
