// Running one of darn's own tools, such as git, outside any box. Never for a project's code.
#pragma once

#include "base/error.h"
#include "os/finished.h"
#include "os/stop.h"

// Runs the program that `arguments` name to its end, with `input` on stdin. One that cannot be
// started is an ERROR_PROJECT; a due Stop is an ERROR_STOPPED. `stop` may be NULL.
MUST_CHECK Error *tool_run(Arena *arena, Strings arguments, Str input, const Stop *stop,
                           Finished *finished);
