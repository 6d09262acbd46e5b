// Test files that cannot be loaded. Each is one failing test; see Outcome.failed_to_load.
#pragma once

#include "oracle/session.h"

// Sets aside those of the baseline that no edit would make load, with a note for each cause. When
// nothing else fails, that is an ERROR_PROJECT, since the test to be mended may be in one of them.
MUST_CHECK Error *load_failures_set_aside(Session *session, Arena *arena);
