// Changing an input so that a phrase takes a wanted value.
#pragma once

#include "explain/rewrite.h"
#include "explain/scene.h"

// Evaluates with the writer's subject, and keeps its error in the writer.
bool steer_holds(Writer *writer, const View *view, const Phrase *truth);

// One edit that is meant to make `truth` as wanted, often at the very boundary. It may not do so.
// NULL when it made none.
const View *steer_step(Writer *writer, const View *view, const Phrase *truth, bool wanted);
// Edits until `truth` is as wanted. NULL when a few edits do not get there.
const View *steer(Writer *writer, const View *view, const Phrase *truth, bool wanted);
// One edit that is meant to give a number this value. `it` may be NULL unless `term` names it.
const View *steer_number(Writer *writer, const View *view, const Part *it, const Phrase *term,
                         double target);

// The next value after `number` that is worth trying, upwards or downwards.
double number_beside(double number, bool is_real, bool is_upwards);
