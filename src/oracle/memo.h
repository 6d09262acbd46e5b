// Runs a variant of a subject on inputs and remembers the outcomes, so that no input runs twice.
#pragma once

#include "base/map.h"
#include "inputs/input.h"
#include "run/runner.h"

typedef struct {
    void *context;
    // The outcome and any error are made in `arena`.
    Error *(*run)(void *context, Arena *arena, Input input, Outcome *outcome);
    Arena *arena;
    uint64_t variant; // may be changed, to keep the outcomes of several apart
    Map outcomes;
} OutcomeMemo;

MUST_CHECK Error *memo_run(OutcomeMemo *memo, Input input, const Outcome **outcome);
// The outcome of an input that has run before, or NULL.
const Outcome *memo_lookup(const OutcomeMemo *memo, Input input);
// Frees every outcome, with the rest of the arena.
void memo_clear(OutcomeMemo *memo);

// Equal for runs that reach the same statements.
uint64_t outcome_path(const Outcome *outcome);
