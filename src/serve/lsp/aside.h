// Explanations for the editor. Each is worked out in a process of its own, at low priority, since
// it takes seconds and a session's warm workers must outlast whatever becomes of it.
#pragma once

#include "engine/live.h"
#include "serve/lsp/loop_process.h"

// {"changes_when", "example"} for a fix of the last run; either may be null. NULL when it was
// stopped.
Json *aside_describe(const LoopProcessOptions *options, const Stop *stop, const Live *live,
                     const Patch *fix);

// The "run" of a task that explains the uncommitted change: its "explanation", or its "error".
// `unsaved` is a list of {"path", "text"}.
Json *aside_explain(const LoopProcessOptions *options, const Stop *stop, Json *unsaved);
