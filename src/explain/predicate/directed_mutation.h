// Changing an input so that an expression takes a wanted value.
#pragma once

#include "explain/predicate/evaluate.h"

// One edit that is meant to make `condition` as wanted, often at the very boundary. It may not do
// so. NULL when it made none.
const View *mutate_towards(Rewriter *rewriter, const View *view, const Expr *condition,
                           bool wanted);
// Edits until `condition` is as wanted. NULL when a few edits do not get there.
const View *mutate_until(Rewriter *rewriter, const View *view, const Expr *condition, bool wanted);
// One edit that is meant to give a number this value. The evaluator must have a rewriter.
const View *mutate_number_to(Evaluator *eval, const Expr *term, double target);

// The next value after `number` that is worth trying, upwards or downwards.
double number_beside(double number, bool is_real, bool is_upwards);
