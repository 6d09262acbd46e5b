// What a first run and a search show besides patches, in the terms of a result.
#pragma once

#include "engine/run.h"

// prerequisites.c
// Sets the run's `lacking` and adds a note for each thing that is missing. While any other
// failure can be searched, those tests are left out of the search. It is an ERROR_PROJECT when
// every test fails for want of something that is not installed.
MUST_CHECK Error *prerequisites_check(EngineRun *run);

// search.c
// Adds a note on all code that the search left out, or could try only slowly. `spectrum` is that of
// the unedited project.
FixRebuilding search_notes_add(const EngineRun *run, const Spectrum *spectrum, Strings *notes);

// suspects.c
// At most `limit` of the lines that failing probes reach, the most suspicious first. Clusters of
// failing tests take turns, and those that `mending` mends go first; it may be NULL.
SuspiciousLines suspects_list(const EngineRun *run, const Spectrum *spectrum,
                              const Finding *mending, size_t limit);

// timing.c
// Where the time went, when it ended before the first candidate. Call it while the run is open,
// also when opening it was stopped.
FixOverrun timing_overrun(const EngineRun *run);

// unsteady.c
// Lists the tests and cases whose verdict depends on more than the code, and adds a note for each.
// It runs plain builds to tell the kinds apart, and says what it knows when the time is up.
UnsteadyTests unsteady_list(const EngineRun *run, const Spectrum *spectrum, Strings *notes);
