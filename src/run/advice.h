// Errors that say why darn cannot start and what to do next, where no single runner sees the cause.
#pragma once

#include "run/runner.h"

// The error for a project that no runner takes.
Error *advice_undetected(Arena *arena, const Config *config);
// An error when the project has nothing to edit because it is in a language that darn lacks.
MUST_CHECK Error *advice_check_language(Arena *arena, const Target *target);
// The error of a first run, with a better hint where darn itself is at fault, or where the folder
// is not the root of a project. It may change `error`, and gives NULL for NULL.
Error *advice_on_first_run(Arena *arena, const Target *target, Error *error);
