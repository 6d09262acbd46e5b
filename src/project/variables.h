// The variables that a project's tests get from elsewhere than darn's environment.
#pragma once

#include "project/config.h"

// "NAME=value" for each that the root's .env files, or the configured commands, set.
Strings variables_of_project(Arena *arena, const Config *config);
