// One function of a project, as a subject of its own.
#pragma once

#include "run/runner.h"

// The project's settings with that subject. Only what describes the project's tests, or another
// subject and its inputs, is taken out.
Config function_config(Arena *arena, const Target *project, const char *path, const char *name);
