// Choosing and running inputs that test a hypothesis.
#pragma once

#include "explain/learn/evidence.h"
#include "explain/predicate/expr.h"

// Runs the examples and generated inputs until one differs, or the budget is spent.
void experiment_fuzz(Evidence *evidence);

// Runs up to `count` new inputs: random ones, ones that should differ, neighbours of those that do,
// and near misses. `hypothesis` may be NULL.
EvidenceSamples experiment_draw(Evidence *evidence, const Expr *hypothesis, size_t count);
// Runs new inputs on which the hypothesis fails, far from those that it was learnt on. Some input
// must have differed. False when the time was too short for a real attempt.
bool experiment_refute(Evidence *evidence, const Expr *hypothesis);
// Runs up to `count` new neighbours of one input.
void experiment_around(Evidence *evidence, const EvidenceSample *sample, size_t count);

// The simplest input that it finds on which the sides do as on `sample`, and on which
// `hypothesis`, unless NULL, says the same.
EvidenceSample *experiment_shrink(Evidence *evidence, EvidenceSample *sample,
                                  const Expr *hypothesis);

// Finds by bisection where each threshold of a hypothesis really lies. `searched` remembers those
// that were tried.
void experiment_find_thresholds(Evidence *evidence, const Expr *hypothesis, Map *searched);
