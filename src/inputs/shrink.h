// Making an input as simple as it can be while it keeps some property.
#pragma once

#include "inputs/domain.h"

typedef enum { SHRINK_REJECT, SHRINK_ACCEPT, SHRINK_STOP } ShrinkVerdict;

typedef struct {
    const Domain *domain; // says which inputs are simpler by one step
    void *context;
    // Sets the verdict, which starts as SHRINK_REJECT. `input` lives only during the call.
    Error *(*test)(void *context, Input input, ShrinkVerdict *verdict);
    size_t most_tests;
    // Whether the steps that came before an accepted one are tried last, as they are likely to fail
    // again. Otherwise the largest step always comes first.
    bool resumes;
} Shrinker;

// Replaces `*input` by the last one that the test accepted, which is made in `arena`.
MUST_CHECK Error *shrink_input(const Shrinker *shrinker, Arena *arena, Input *input);
