// The Contrast of two versions of a subject, each kept warm on a lane of its own.
#pragma once

#include "explain/changed.h"
#include "explain/side.h"
#include "repair/specimen.h"

typedef struct {
    const Session *session;
    Lane *lane;         // which nothing else uses until pair_close
    Sources files;      // laid over the project
    Units units;        // with those files' text; among them, those that change
    const Node *within; // a function of those, to which `reaches_change` is limited; or NULL
} Contender;

typedef struct {
    Contender old, new;
    Observed observed;
    // An input that both first run on as the user would run them, which shows that they load and
    // that warm runs can be trusted. With NULL data, both are taken for granted.
    Str sample;
    size_t jobs;         // with more than one, slow runs of the two overlap
    bool builds_overlap; // and so do builds in the tree, which is safe once the unedited one
                         // succeeded
} PairRequest;

typedef struct Pair Pair;

// A version that does not build or load is an ERROR_PROJECT that says which. Close the pair even
// then. Where the runner builds in the tree, the session must have made a plain build before.
MUST_CHECK Error *pair_open(Arena *arena, const PairRequest *request, Pair **pair);
// Rests the lanes, and takes NULL. Each Comparison lives on, in the arena of pair_open.
void pair_close(Pair *pair);

// After pair_open has failed: whether the old version was fine.
bool pair_blames_new(const Pair *pair);
// An error of one version, which then says which.
Error *version_error(Arena *arena, bool is_new, const Error *error);

Contrast pair_contrast(Pair *pair);
// The numbers and strings of the changed lines, for Question.constants.
Data pair_constants(const Pair *pair, Arena *arena);

// One version, for runs that are no comparison.
Specimen *pair_specimen(Pair *pair, bool is_new);

// What the comparisons so far say about their own worth.
typedef struct {
    bool sees_lines; // `reaches_change` comes from coverage
    Nodes reached;   // the statements of both versions that some input ran
    size_t noisy;    // inputs whose results differed only in what varies from run to run
    size_t unsteady; // inputs that were left out, because one version ends in several ways
    bool is_located; // see Changed
    Str only_manner; // how every run ended, if none ended normally
} PairTally;

PairTally pair_tally(const Pair *pair, Arena *arena);
const Changed *pair_changed(const Pair *pair);
