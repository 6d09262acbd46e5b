// Sets of samples or rows. All sets that meet in one operation have the same number of words.
#pragma once

#include "base/str.h"

typedef struct {
    uint64_t *words;
    size_t count;
} Bits;

// An empty set with room for `size` members.
Bits bits_new(Arena *arena, size_t size);

static inline bool bits_has(Bits bits, size_t member) {
    return bits.words[member / 64] >> (member % 64) & 1;
}

static inline void bits_add(Bits bits, size_t member) {
    bits.words[member / 64] |= (uint64_t)1 << (member % 64);
}

Bits bits_and(Arena *arena, Bits a, Bits b);
Bits bits_or(Arena *arena, Bits a, Bits b);
Bits bits_without(Arena *arena, Bits a, Bits b);
// The number of members that both have.
size_t bits_shared(Bits a, Bits b);
size_t bits_size(Bits bits);
// For a Map.
Str bits_key(Bits bits);
