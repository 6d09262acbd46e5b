// The most suspicious lines, as the user sees them.
#pragma once

#include "engine/study.h"

// At most `limit` of the lines that failing probes reach, the most suspicious first. Clusters of
// failing tests take turns, and those that `mending` mends go first; it may be NULL.
SuspiciousLines suspects_list(const Study *study, const Spectrum *spectrum, const Finding *mending,
                              size_t limit);
