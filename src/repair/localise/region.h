// A large program is searched one region at a time, the most suspicious first.
#pragma once

#include "repair/localise/spectrum.h"

typedef struct {
    Nodes marked; // in source order
    bool has_next;
    double next_cost; // for the suspicion of the next region's best statement
} Region;

// Whether no coverage is needed to choose the first region, because it is the few statements that
// are in focus, or all of the code. `focus` is by mark, and may be NULL.
bool region_is_evident(const MutantSchema *schema, const SpectrumFocus *focus);
// `spectrum` may be NULL when region_is_evident, but then no next region is known.
Region region_choose(Arena *arena, const MutantSchema *schema, const Spectrum *spectrum,
                     const SpectrumFocus *focus, size_t index);
