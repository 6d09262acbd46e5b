// The commands that make up a project's tests, and what counts as passing one.
#pragma once

#include "run/project/recipe.h"
#include "run/runner.h"

// Its paths are those of the box in which it was found.
typedef struct Invocation {
    const char *name;
    Strings arguments, environment;
    const char *folder; // relative to the project
    bool is_whole;      // the project's own command for all tests
    bool should_fail;
    int skip_status;         // negative for none
    const char *listed_name; // which may repeat, unlike `name`
    bool is_mesons, is_tap;
    Strings pass_patterns, fail_patterns, skip_patterns; // CTest's
    Strings depends; // likewise: the names of the tests that run before it, fixtures among them
    Array(const struct Invocation *) follows; // those tests
    bool cleans_up;                           // after a fixture

    // From the first run. A candidate that reports fewer results has cut the tests short.
    size_t results, failures;
    bool was_skipped;
    bool has_rest; // a probe stands for what its named tests do not account for
} Invocation;

typedef Array(Invocation) Invocations;

// Appends the tests in what the recipe's `list` printed.
MUST_CHECK Error *invocations_from_listing(Arena *arena, const Recipe *recipe, const char *tree,
                                           Str json, Invocations *invocations);
// Appends the test programs in the witness's log.
void invocations_from_witness(Arena *arena, const char *tree, Str log, Invocations *invocations);

bool invocation_is_skipped(const Invocation *invocation, Arena *arena, const Outcome *outcome);
// Turns what the command did into the outcome of one test: that named by `selection`, or all that
// it ran.
void invocation_judge(const Invocation *invocation, Arena *arena, Str selection, Outcome *outcome);
