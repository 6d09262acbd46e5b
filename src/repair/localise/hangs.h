// Telling a test or case that hangs from one that is only slow. A run with a short limit cannot.
#pragma once

#include "oracle/session.h"

// Runs the baseline's probes that ran out of darn's time again with far more, unless they are stuck
// in a loop (see loops_find_endless). Where it does, it uses the first lane and leaves every lane
// at rest. `presumed` gets the names of those that count as hanging though they only seem stuck and
// have not had the longest limit, and the session gets a note on them.
MUST_CHECK Error *hangs_settle_baseline(Session *session, Arena *arena, Strings *presumed);

// session_take_baseline, then hangs_settle_baseline.
MUST_CHECK Error *hangs_take_baseline(Session *session, Arena *arena, Sources files, bool is_hasty);

// Whether darn's own clock ended a run, so that it might have passed with more time.
bool hangs_may_be_slow(const Outcome *outcome);
