// The check of a patch's types, which is the `object` of the runners for JavaScript.
#pragma once

#include "run/runner.h"

// As Runner.object.
MUST_CHECK Error *type_check_patch(Arena *arena, const Target *target, Box *box, const Build *build,
                                   const char **objection);
