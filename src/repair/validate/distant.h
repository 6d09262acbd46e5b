// In a large suite, the tests far from a failure filter no candidates. A warm worker still runs
// many of them for less than one plain run costs, which spares that run when they refute a patch.
#pragma once

#include "repair/validate/decide.h"

// Runs a switched candidate that passes on those tests, the nearest first. `*killer` is the first
// that it breaks, or SIZE_MAX. With `is_doubted` it spends more, in proportion to the suite.
MUST_CHECK Error *distant_find_killer(Decider *decider, const Candidate *candidate, bool is_doubted,
                                      size_t *killer);
