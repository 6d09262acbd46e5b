// What each of the user's tests and cases did, as `darn check` reports it.
#pragma once

#include "engine/engine.h"
#include "oracle/lab.h"

// The start of the result for `patch`, from the baseline that the lab took last.
CheckResult verdicts_list(Arena *arena, const Lab *lab, const char *patch);
