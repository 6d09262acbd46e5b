// Learning formulas from the evidence so far.
#pragma once

#include "explain/learn/evidence.h"
#include "explain/predicate/expr.h"

typedef struct {
    const Expr *earlier; // a formula to improve on, or NULL
    const EvidenceSample
        *like; // unless NULL, only inputs that differ as this one does count as differing
    size_t most_atoms;
    bool is_brief; // leave out atoms that mend only a few samples
    bool uses_subject;
    size_t *pattern_tries; // as in TrainingSet
    bool must_cover;       // likewise
} HypothesisOptions;

// The formula lives in the evidence's arena.
const Expr *hypothesis_learn(Evidence *evidence, HypothesisOptions options);

typedef struct {
    size_t hits;           // it holds, and the sides differ
    size_t alarms;         // it holds, but they do not
    size_t misses;         // it fails, but they do
    EvidenceSamples wrong; // the alarms and the misses, the simplest first
} HypothesisScore;

// How a formula does on some samples. `like` is as in HypothesisOptions.
HypothesisScore hypothesis_test(Evidence *evidence, const Expr *condition, EvidenceSamples samples,
                                const EvidenceSample *like);
// NAN when the formula held for none, or when none differed.
double hypothesis_precision(const HypothesisScore *score);
double hypothesis_recall(const HypothesisScore *score);
bool hypothesis_is_acceptable(const HypothesisScore *score, const ExplainRequest *request);
