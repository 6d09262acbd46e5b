// Deciding a batch of candidates on all lanes. The results do not depend on the number of lanes:
// one lane takes all candidates of a site, in order, and what is learnt applies from the next
// batch.
#pragma once

#include "repair/decide.h"

typedef struct {
    Court court;
    size_t lanes;
    Decider *deciders; // by lane
    Arena **arenas;    // by lane, for what synthesis keeps
    size_t *kills;     // by probe
    size_t leaks;
} Docket;

// `court` needs no `passing` and no `ledgers`. The scheduler lives in `arena`, and must not move.
void docket_open(Arena *arena, const Court *court, Docket *docket);
// Frees its equivalence trees. Takes a zeroed one.
void docket_close(Docket *docket);

// Holes are filled with nothing that costs more than `ceiling`.
MUST_CHECK Error *docket_decide(Docket *docket, Arena *arena, Candidates batch, double ceiling);
// The candidates that have been given a verdict.
uint64_t docket_count(const Docket *docket);
