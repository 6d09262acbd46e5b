// The build of a project whose tests load built files. Each variant is built once, in a fresh tree,
// and what that makes is packed for the other lanes and for later runs. A switched build is made of
// the switched sources, so one build serves all its candidates.
#pragma once

#include "run/node/framework.h"

// Chooses the steps of the script that are the build, and adds those of `tests.build` or of build
// scripts that the tests need but do not call. When there are any, the target gets a runner that
// builds. Call it once the target has its runner.
void node_plan_build(Arena *arena, Target *target, TestScript *script);
