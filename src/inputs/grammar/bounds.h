// The numbers between two bounds, as BNF.
#pragma once

#include "inputs/grammar/sketch.h"

// Each returns the body of a rule.
const char *bounds_integers(Sketch *sketch, double low, double high);
const char *bounds_reals(Sketch *sketch, double low, double high);
