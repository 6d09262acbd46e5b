// A change with no subject given, taken function by function.
#pragma once

#include "engine/change/functions.h"
#include "engine/explain/subject.h"
#include "explain/call_pairs.h"

// The calls that the project's tests make to the changed functions, in both versions.
typedef struct {
    bool has_run;
    CallRecording old, again, new; // `again` only where a call seems to differ
    CallPairs *tallies;            // by function
    Strings flipped;               // the tests that pass in one version only
} CapturedCalls;

typedef struct {
    Arena *arena;
    const EngineRequest *request;
    const ExplainOptions *options;
    const Changeset *changeset;
    ExplainResult *result;
    Session *session; // of the tests
    bool has_tests, overlaps, has_captured;
    Target target; // the session's, or one that only parses
    ChangeVersions versions;
    ChangedStatements changed;
    ChangedFunctions functions;
    CapturedCalls captured;
    Map *reached; // the statements of either version that ran
} Review;

// review.c
// Adds an account for each changed function, and one for each file's other changed code.
MUST_CHECK Error *review_change(Arena *arena, const EngineRequest *request,
                                const ExplainOptions *options, const Changeset *changeset,
                                ExplainResult *result);

// capture.c
// Runs the tests on both versions with the changed functions traced, and sets the review's
// `captured`. Both run the same tests: the new ones, where the old code can. When no tests can run,
// that is a note and no error.
MUST_CHECK Error *review_capture(Review *review);

// review_inputs.c
// Whether the function's signature gives the shape of each argument.
bool review_knows_arguments(const Review *review, size_t function);
// Explains a function on generated arguments, or sets the account's obstacle.
MUST_CHECK Error *review_generate(const Review *review, size_t index, ExplainAccount *account);

// review_calls.c
// Adds what the tests' calls show, where generated inputs showed no difference.
void review_weigh_calls(const Review *review, size_t index, ExplainAccount *account);

// review_effects.c
// As in "what add does through `total`", if the function stores into a global or has a changed
// statement that acts on the outside; or NULL.
const char *review_unseen_effect(const Review *review, size_t index);
