// Fitting a short formula to labelled samples.
#pragma once

#include "explain/learn/feature_tables.h"

typedef struct {
    const FeatureTables *tables;
    Bits labels;         // the samples on which it should hold
    const Expr *earlier; // a formula to improve on, or NULL
    size_t most_atoms;
    bool is_brief;         // leave out atoms that mend only a few samples
    size_t *pattern_tries; // unless NULL, how many more searches for a EXPR_MATCHES may fail
    bool must_cover;       // it must hold on all of `labels`, whatever else it holds on
} TrainingSet;

// The formula lives in the tables' arena.
const Expr *learn_condition(const TrainingSet *training);
