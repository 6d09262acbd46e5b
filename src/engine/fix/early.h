// The early search sees only the tests that ran ahead of the suite. It gives a provisional patch,
// and spares the search of the whole suite the trials that it has made.
#pragma once

#include "engine/fix/first_tests.h"
#include "engine/fix/fix.h"

typedef struct {
    Fix *fix;
    Arena *arena; // is freed with the result
    FirstTests tests;
    EngineRequest request; // the run's, but it tells of no baseline
    EngineRun run;         // its session is a part of the whole one's
    Strings patterns;      // that chose tests which fail; none until then
    double run_seconds;    // that those took, with their runner's start
    const Spectrum *spectrum;
} EarlySearch;

// Runs the tests that `patterns` choose, on a part of the session, and says whether any fails in a
// way that an edit may mend. Only a due Stop is an error: the whole suite will tell of any other.
MUST_CHECK Error *early_test(EarlySearch *early, Session *part, Strings patterns, bool *fails);
// After such a failure, searches until it has a patch or the Stop is due.
void early_search(EarlySearch *early);
// Says in the result what is known when the whole suite has not ended.
void early_report(const EarlySearch *early);
// Adds a note on a test that failed early, and passes in the whole suite.
void early_compare(const EarlySearch *early);
