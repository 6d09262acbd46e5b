// Evaluating a formula inside darn, on the values that a record holds.
#pragma once

#include "lang/switchboard.h"

// Whether a part of a formula has to be read in the program, rather than computed from its kids.
bool formula_is_atom(const Node *node);

// The result that the site would record for `formula` when its atoms have these values. False when
// that is not certain.
bool formula_evaluate(const Site *site, const Node *formula, const WireValue *atoms,
                      WireValue *result);

bool wire_truth(WireValue value);
// The value as a double, when it is a number.
bool wire_number(WireValue value, double *number);
