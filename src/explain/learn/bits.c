#include "explain/learn/bits.h"

Bits bits_new(Arena *arena, size_t size) {
    size_t count = size / 64 + 1;
    return (Bits){NEW_ARRAY(arena, uint64_t, count), count};
}

static Bits bits_copy(Arena *arena, Bits bits) {
    return (Bits){arena_copy(arena, bits.words, bits.count * sizeof *bits.words), bits.count};
}

Bits bits_and(Arena *arena, Bits a, Bits b) {
    Bits both = bits_copy(arena, a);
    for (size_t i = 0; i < a.count; i++)
        both.words[i] &= b.words[i];
    return both;
}

Bits bits_or(Arena *arena, Bits a, Bits b) {
    Bits either = bits_copy(arena, a);
    for (size_t i = 0; i < a.count; i++)
        either.words[i] |= b.words[i];
    return either;
}

Bits bits_without(Arena *arena, Bits a, Bits b) {
    Bits rest = bits_copy(arena, a);
    for (size_t i = 0; i < a.count; i++)
        rest.words[i] &= ~b.words[i];
    return rest;
}

// The learner's inner loop. Compilers use the instruction only when told that it is there.
#ifdef __x86_64__
__attribute__((target("popcnt")))
#endif
size_t
bits_shared(Bits a, Bits b) {
    size_t shared = 0;
    for (size_t i = 0; i < a.count; i++)
        shared += (size_t)__builtin_popcountll(a.words[i] & b.words[i]);
    return shared;
}

size_t bits_size(Bits bits) {
    return bits_shared(bits, bits);
}

Str bits_key(Bits bits) {
    return (Str){(const char *)bits.words, bits.count * sizeof *bits.words};
}
