// A repair as `darn fix` and each PATH of `darn batch` run it.
#pragma once

#include "cli/job.h"

typedef struct {
    bool searched; // `result` is valid, even if there is an error
    FixResult result;
    size_t applied; // the number of the patch that was written, or 0
    const Error *error;
} FixOutcome;

// Searches, and carries out --apply. `search_seconds` holds when there is no --budget.
FixOutcome fix_run(Job *job, const EngineRequest *request, double search_seconds);
// The exit status that a result stands for.
int status_of_fix(const FixResult *result);

// --interactive: asks on stderr and reads stdin. Drops the patches that give another result, and
// offers each answer as a case or an assertion.
MUST_CHECK Error *fix_ask_user(Job *job, const Config *config, FixResult *result);
