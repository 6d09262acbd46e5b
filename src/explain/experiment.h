// Choosing and running inputs that test a hypothesis.
#pragma once

#include "explain/evidence.h"
#include "explain/phrase.h"

// Runs the examples and generated inputs until one differs, or the budget is spent.
void trigger_search(Evidence *evidence);

// Runs up to `count` new inputs: random ones, ones that should differ, neighbours of those that do,
// and near misses. `hypothesis` may be NULL.
Samples experiment_draw(Evidence *evidence, const Phrase *hypothesis, size_t count);
// Runs up to `count` new neighbours of one input.
void experiment_around(Evidence *evidence, const Sample *sample, size_t count);

// The simplest input that it finds on which the sides do as on `sample`, and on which
// `hypothesis`, unless NULL, says the same.
Sample *experiment_shrink(Evidence *evidence, Sample *sample, const Phrase *hypothesis);

// Finds by bisection where each threshold of a hypothesis really lies. `pinned` remembers those
// that were tried.
void experiment_pin(Evidence *evidence, const Phrase *hypothesis, Map *pinned);
