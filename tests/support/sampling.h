// The knobs of property tests. Without them, each run tries the same small sample.
#pragma once

#include "base/random.h"

// Seeded by DARN_SEED.
Random sampling_random(void);
// DARN_SAMPLE, or else `usual`.
size_t sampling_size(size_t usual);
