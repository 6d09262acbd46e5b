// A change with no subject given, taken function by function.
#pragma once

#include "difftest/functions.h"
#include "engine/change/functions.h"
#include "engine/explain/subject.h"

// What a plain run of the project's tests showed of the two versions.
typedef struct {
    bool has_run;
    Sources old_files; // the old version, with the new tests if it can run them
    Probes key;        // the tests that are new, or that pass in one version only
    Probes others;     // the likeliest to call a changed function first
    Strings flipped;   // the names of those that pass in one version only
} ReviewTests;

typedef struct {
    ChangedFunction function;
    // A function within another is looked at only where that one leaves the change in doubt.
    size_t outer; // the index of that one; its own for any other
    ExplainAccount account;
    bool is_listed;
    DifftestSummary summary;
    Inputs calls;
} ReviewedFunction;

typedef struct {
    Arena *arena;
    const EngineRequest *request;
    const ExplainOptions *options;
    const Changeset *changeset;
    ExplainResult *result;
    Session *session; // of the tests
    bool has_tests, overlaps;
    Target target; // the session's, or one that only parses
    ChangeVersions versions;
    ChangedStatements changed;
    Array(ReviewedFunction) functions;
    ReviewTests tests;
    Functions *subjects; // by the index in `functions`
    Map *reached;        // the statements of either version that ran in a comparison
} Review;

// review.c
// Adds an account for each changed function, and one for each file's other changed code.
MUST_CHECK Error *review_change(Arena *arena, const EngineRequest *request,
                                const ExplainOptions *options, const Changeset *changeset,
                                ExplainResult *result);

// review_tests.c
// Runs the tests on both versions, and sets the review's `tests`. Both run the same ones: the new
// ones, where the old code can. When no tests can run, that is a note and no error.
MUST_CHECK Error *review_run_tests(Review *review);

// review_function.c
// Captures the tests' calls, and sets the review's `subjects`.
MUST_CHECK Error *review_open_subjects(Review *review);
// Fills in a function's account, or its obstacle. `sharers` functions are still to come, with it.
MUST_CHECK Error *review_function(Review *review, size_t index, size_t sharers);

// review_effects.c
// What a function does that its replies did not show, as in "what add does through `log`".
Strings review_unseen_effects(const Review *review, const ReviewedFunction *reviewed);
