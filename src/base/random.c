#include "base/random.h"

#include <assert.h>

uint64_t random_next(Random *random) {
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

size_t random_below(Random *random, size_t bound) {
    assert(bound > 0);
    return random_next(random) % bound;
}
