// A test that is marked as expected to fail, and that its runner fails because it passed. Only
// removing the mark mends it: a patch would have to break the code.
#pragma once

#include "run/runner.h"

// For the outcome of a test in a plain run.
bool is_unexpected_pass(const Outcome *outcome);
