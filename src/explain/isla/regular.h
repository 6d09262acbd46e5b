// SMT-LIB's regular expressions, which have intersection and complement, over characters.
#pragma once

#include "base/map.h"
#include "base/random.h"

typedef struct Regular Regular;

// Owns expressions, of which equal ones are one, and remembers their derivatives. Start one as
// `Regulars regulars = {arena}`.
typedef struct {
    Arena *arena;
    Map made, derivatives;
} Regulars;

#define REGULAR_UNBOUNDED UINT32_MAX

const Regular *regular_text(Regulars *regulars, Str text);
// One character. With `low` above `high`, it matches nothing.
const Regular *regular_range(Regulars *regulars, uint32_t low, uint32_t high);
const Regular *regular_concat(Regulars *regulars, const Regular *a, const Regular *b);
const Regular *regular_union(Regulars *regulars, const Regular *a, const Regular *b);
const Regular *regular_inter(Regulars *regulars, const Regular *a, const Regular *b);
const Regular *regular_complement(Regulars *regulars, const Regular *a);
const Regular *regular_loop(Regulars *regulars, const Regular *a, uint32_t least, uint32_t most);

bool regular_matches(Regulars *regulars, const Regular *regular, Str text);
// Roughly how many characters must change for it to match.
size_t regular_distance(Regulars *regulars, const Regular *regular, Str text);
// Tries to make a text that matches, from a part of `text` and the characters of `alphabet`.
Str regular_repair(Regulars *regulars, Arena *arena, Random *random, const Regular *regular,
                   Str text, Str alphabet);

// Moves one character, or one byte that is not UTF-8, out of `rest`, which is not empty.
uint32_t character_next(Str *rest);
