// The cause and the next step, where darn cannot start for a reason that no one runner can see.
#pragma once

#include "run/runner.h"

// The error for a project that no runner takes.
Error *advice_undetected(Arena *arena, const Config *config);
// An error when the project has nothing to edit because it is in a language that darn lacks.
MUST_CHECK Error *advice_check_language(Arena *arena, const Target *target);
// The error of a first run, with a better hint where darn itself is at fault, or where the folder
// is not the root of a project. Takes NULL.
Error *advice_on_first_run(Arena *arena, const Target *target, Error *error);
