// The parts of a result that vary between runs of one version, such as times and addresses. A
// result is read as words, and a word such as 12:30:05.2 or /tmp/x_1 varies as a whole.
#pragma once

#include "base/map.h"

// Whether `old` and `new` differ only where `old` and `again`, a second run of it, differ too.
bool noise_covers(Arena *arena, Str old, Str again, Str new);

// Words that stay the same within a process, and so have to be known by what comes before them. A
// zeroed one masks nothing.
typedef struct {
    Map places;
} Masks;

// Learns from the results of one version in two processes.
void masks_learn(Arena *arena, Masks *masks, Str first, Str second);
// With a star for each word that is masked.
Str masks_apply(const Masks *masks, Arena *arena, Str result);
