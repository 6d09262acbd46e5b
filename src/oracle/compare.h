// When an output counts as the expected one.
#pragma once

#include "project/config.h"

// Safe to share between threads.
typedef struct Comparer Comparer;

// `extract` is a PCRE or NULL. The comparer lives in `arena`, and needs no closing.
MUST_CHECK Error *comparer_open(Arena *arena, CompareMode mode, const char *extract,
                                Comparer **comparer);

// The part of an output that counts. Two outputs match exactly when they are equal once normalised.
// With `extract` it is what the pattern's groups capture, or the whole match when it has none, one
// match a line. It may point into `output`.
Str comparer_normalise(const Comparer *comparer, Arena *arena, Str output);

// How far apart two normalised outputs are: 0 when equal, up to 1 when they share nothing. Its time
// is bounded, whatever their size.
double comparer_distance(Arena *arena, Str expected, Str actual);
