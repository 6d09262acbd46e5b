// The search for the first inputs: one that differs, and a spread of others.
#pragma once

#include "explain/evidence.h"

// Runs the examples and made-up inputs until one differs, or the allowance is spent.
void trigger_search(Evidence *evidence);
