// Changing an input so that a phrase takes a wanted value.
#pragma once

#include "explain/scene.h"

// One edit that is meant to make `truth` as wanted, often at the very boundary. It may not do so.
// NULL when it made none.
const View *steer_step(Writer *writer, const View *view, const Phrase *truth, bool wanted);
// Edits until `truth` is as wanted. NULL when a few edits do not get there.
const View *steer(Writer *writer, const View *view, const Phrase *truth, bool wanted);
// One edit that is meant to give a number this value. The evaluator must have a rewriter.
const View *steer_number(Scene *scene, const Phrase *term, double target);

// The next value after `number` that is worth trying, upwards or downwards.
double number_beside(double number, bool is_real, bool is_upwards);
