// --interactive: where patches disagree, the user says which result is right.
#pragma once

#include "cli/job.h"

// Asks on stderr and reads stdin. Drops the patches that give another result, and offers each
// answer as a case or an assertion.
MUST_CHECK Error *interview(Job *job, const Config *config, FixResult *result);
