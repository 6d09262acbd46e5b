// Finds the calls of test runners in a package's test script.
#pragma once

#include "run/node/framework.h"

// Appends one for each call that the shell text makes in `folder`, itself or through the scripts
// of its package.json. Their packages are left NULL. Steps that set variables, change the folder or
// compile are kept in the preambles; others, such as linters, are left out.
void script_read(Arena *arena, const char *folder, const char *text, Invocations *invocations);
