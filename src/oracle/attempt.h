// Running a probe on the fast path. An oracle that darn made takes a trial for each of its inputs.
#pragma once

#include "oracle/session.h"

// Like lane_run, for the probe with that index. With a `memory`, whose arena is set, no input runs
// twice with the same settings until memo_clear.
MUST_CHECK Error *session_attempt(const Session *session, Lane *lane, Arena *arena,
                                  const Trial *trial, size_t probe, bool is_loaded,
                                  OutcomeMemo *memory, Outcome *outcome);
