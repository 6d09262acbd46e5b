// The build folder that the user has configured, whose options darn's own build takes over.
#pragma once

#include "run/project/recipe.h"

typedef struct {
    const char *folder; // relative to the root; NULL when there is none
    BuildSystem system; // SYSTEM_COMMANDS for a `configure` script
    Strings options;    // arguments for the configure step
    bool has_tests;
    bool is_outside; // it lies beside the project, or a link leads to it
} ConfiguredBuild;

// Finds the folders that were configured for `source`, which is relative to the root. Of those that
// have tests, takes `build`, or else the one that was configured last. Adds a note for each that is
// left out. Unless `chosen` is NULL, it looks only at that folder.
ConfiguredBuild configured_find(Arena *arena, const char *root, const char *source,
                                const char *chosen, Strings *notes);
