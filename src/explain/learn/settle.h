// What is still worth saying when no formula is both exact and believable.
#pragma once

#include "explain/learn/hypothesis.h"

// The formula without the atoms that merely remember a few inputs, as `n != 150000` does.
const Expr *settle_prune(Evidence *evidence, const Expr *condition);

// A short formula that holds for every input that differs, and that an attempt to refute has not
// refuted, though it holds for some others too. NULL when none is precise enough.
const Expr *settle_on_necessary(Evidence *evidence, const Expr *earlier);

// Whether a formula with this score says too little to be shown even as the best one.
bool settle_is_noise(const Evidence *evidence, const Expr *condition, const HypothesisScore *score);
