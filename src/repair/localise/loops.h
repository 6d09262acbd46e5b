// Whether a run is stuck in a loop of the editable code. A switched build runs it for some steps
// and tells which statements ran in the second half of them; see loop_reading.h.
#pragma once

#include "oracle/session.h"

typedef struct {
    bool seems_endless;
    bool is_endless; // it also cannot reach its end, or its state repeats
    bool has_ended;  // within the steps
    Outcome outcome; // when it has ended
} LoopFinding;

// Gives one finding for each probe, on the project with `files` laid over it. Nothing is found
// where that cannot be instrumented. Leaves every lane at rest.
MUST_CHECK Error *loops_find_endless(const Session *session, Arena *arena, Sources files,
                                     Probes probes, LoopFinding **findings);
