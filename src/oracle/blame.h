// Finds out which tests a run's denials belong to, by running the suspects again in ever smaller
// groups. That needs nothing from a runner, and so holds for all.
#pragma once

#include "oracle/session.h"

typedef struct {
    const Probe *probe;
    size_t index;   // among the session's probes, or SIZE_MAX for a test that was skipped
    double seconds; // that it took, unless it ran out of them
    Denial denial;
} Blame;

typedef Array(Blame) Blames;

// Starts to record the denials of the first lane, and stops.
void blame_listen(const Session *session);
Denials blame_take_denials(const Session *session, Arena *arena);

// The first that no runaway program causes, unlike a bound that is passed; or NULL.
const Denial *blame_first_certain(Denials denials);

// Those of the examination's failures, and of `skipped`, that meet a denial of their own. The first
// lane has met `denials` in the examination, and is left with its build if there were suspects.
MUST_CHECK Error *blame_find(const Session *session, Arena *arena, const Examination *examination,
                             Reports skipped, Denials denials, Blames *blames);
