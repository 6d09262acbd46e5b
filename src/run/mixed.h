// A subject together with the project's own tests, behind one runner. Each has a worker of its own.
#pragma once

#include "run/runner.h"

// Adds the tests to a target whose runner is a subject's: those that the configuration names, or,
// where there are relations, those that can be detected. Otherwise the target stays as it is.
MUST_CHECK Error *mixed_add_tests(Arena *arena, Target *target);

// The host of the subject's probes in a mixed target; NULL in any other.
const void *mixed_subject_host(const Target *target);
// Turns a mixed target back into its subject, unless the user asked for its tests. False if not.
bool mixed_drop_tests(Target *target);
