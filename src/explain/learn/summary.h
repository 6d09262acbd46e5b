// The examples and the plot that go with an explanation.
#pragma once

#include "explain/learn/hypothesis.h"

static inline ExplainWitness witness_of(const EvidenceSample *sample) {
    return sample ? (ExplainWitness){sample->view->input, sample->comparison} : (ExplainWitness){0};
}

// Fills in the pairs and the kinds of change. It may run more inputs.
void summary_add(Evidence *evidence, const Expr *condition, Explanation *explanation);

// Chooses the plot's axes and places the samples. `condition` is NULL when no input differs.
// Nothing runs, and the plot lives in the evidence's arena.
Plot plot_make(Evidence *evidence, const Expr *condition);
