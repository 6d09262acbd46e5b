// Reading all that counts, when two variants are compared, from the outcome of one.
#pragma once

#include "difftest/comparison.h"
#include "difftest/variant.h"
#include "oracle/reply.h"

// What counts besides the output or result, and how a run ends.
typedef struct {
    bool errors; // stderr
    bool files;  // what is written into the project
} ObserveOptions;

// Its output also holds what a function did besides giving a result, and what the options ask for.
// The names of the variant's own folders and secrets are masked. It is made in `arena`, and may
// point into the outcome.
Behaviour observe_behaviour(Arena *arena, const Variant *variant, ObserveOptions options,
                            const Outcome *outcome);
// The same for a call that has begun.
Behaviour observe_call(Arena *arena, const Variant *variant, const ReplyRules *rules,
                       const CallerResult *result);
// The first few different values of each atom that the variant watches, made in `arena`.
ComparisonValues observe_sightings(Arena *arena, Arena *scratch, const Variant *variant,
                                   const Outcome *outcome);
