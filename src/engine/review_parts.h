// What the files of review.h share.
#pragma once

#include "engine/rehearsal.h"

typedef struct {
    Arena *arena;
    const Request *request;
    const ExplainOptions *options;
    const Changeset *changeset;
    ExplainResult *result;
    Session *session; // of the tests
    bool has_tests, overlaps, has_rehearsed;
    Target target; // the session's, or one that only parses
    Versions versions;
    Changed changed;
    AlteredList functions;
    Rehearsal rehearsal;
    Map *reached; // the statements of either version that ran
} Review;

// review_inputs.c
// Whether the function's signature gives the shape of each argument.
bool review_knows_arguments(const Review *review, size_t function);
// Explains a function on generated arguments, or sets the account's obstacle.
MUST_CHECK Error *review_generate(const Review *review, size_t index, Account *account);

// review_calls.c
// Adds what the tests' calls show, where generated inputs showed no difference.
void review_weigh_calls(const Review *review, size_t index, Account *account);

// review_effects.c
// As in "what add does through `total`", if the function stores into a global or has a changed
// statement that acts on the outside; or NULL.
const char *review_unseen_effect(const Review *review, size_t index);
// Whether either version of a comparable function looks as if it did.
bool review_may_write_files(const Altered *function);
