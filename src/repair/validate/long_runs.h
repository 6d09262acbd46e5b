// A test that fails early says little about how long its repair runs: it may have crashed on the
// first of a thousand inputs.
#pragma once

#include "repair/validate/decide.h"

// For a trial of a failing probe that has run out of steps or of room for its output. Runs it again
// with far more, and replaces the outcome, if it seems to be making its way through the test and
// not to hang.
MUST_CHECK Error *long_run_finish(Decider *decider, Trial trial, size_t probe, Outcome *outcome);
