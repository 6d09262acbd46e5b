// A test that is marked as expected to fail, and that its runner fails because it passed. Only
// removing the mark fixes it: a patch would have to break the code.
#pragma once

#include "run/runner.h"

// Whether the outcome, of a test in a plain run, is such a failure.
bool is_unexpected_pass(const Outcome *outcome);
