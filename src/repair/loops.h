// Whether a run is stuck in a loop of the editable code. A switched build runs it for some steps
// and tells which statements ran in the second half of them. A loop whose body is among those, and
// whose start is not, has lasted all that time. It seems endless unless it goes through a
// collection, moves a counter towards its bound, or watches the clock.
#pragma once

#include "oracle/lab.h"

typedef struct {
    bool is_endless;
    bool has_ended;  // within the steps
    Outcome outcome; // when it has ended
} LoopFinding;

// Gives one finding for each probe, on the project with `files` laid over it. Nothing is found
// where that cannot be instrumented. Leaves every lane at rest.
MUST_CHECK Error *loops_find_endless(const Lab *lab, Arena *arena, Sources files, Probes probes,
                                     LoopFinding **findings);
