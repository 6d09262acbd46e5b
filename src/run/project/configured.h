// The build folder that the user has configured, whose options darn's own build takes over.
#pragma once

#include "run/project/recipe.h"

typedef struct {
    const char *folder; // relative to the root; NULL when there is none
    BuildSystem system; // SYSTEM_COMMANDS for a `configure` script
    Strings options;    // arguments for the configure step
    bool has_tests;
} Configured;

// Of those that have tests, takes `build`, or else the one that was configured last. Adds a note
// for each that is left out.
Configured configured_find(Arena *arena, const char *root, Strings *notes);
