// Seeded random numbers (SplitMix64). Start one as `Random random = {seed}`.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
// A number in [0, bound).
size_t random_below(Random *random, size_t bound);
