// Finds the calls of test runners in a package's test script, and its other steps.
#pragma once

#include "run/node/framework.h"

// Appends an invocation for each call that the shell text makes in `folder`, itself or through the
// scripts of a package.json. Their packages are left NULL. Steps that set variables or change the
// folder are kept in the preambles. Any other becomes a ScriptStep, which is a test only if the
// text also calls a runner. None is a STEP_BUILD yet; see build.h.
void script_read(Arena *arena, const char *folder, const char *text, TestScript *script);
