// Deciding a batch of candidates on all lanes. The results do not depend on the number of lanes:
// one lane takes all candidates of a site, in order, and what is learnt applies from the next
// batch.
#pragma once

#include "repair/validate/decide.h"

typedef struct {
    BatchContext batch;
    size_t lanes;
    Decider *deciders;     // by lane
    Arena **arenas;        // by lane, for what synthesis keeps
    size_t *kills;         // by probe
    size_t batches, leaks; // decided, and spoilt by leaked state
} Scheduler;

// `batch` needs no `passing` and no `trees`. The scheduler lives in `arena`, and must not move.
void scheduler_open(Arena *arena, const BatchContext *batch, Scheduler *scheduler);
// Frees its equivalence trees. Takes a zeroed one.
void scheduler_close(Scheduler *scheduler);

// Holes are filled with nothing that costs more than `ceiling`.
MUST_CHECK Error *scheduler_decide(Scheduler *scheduler, Arena *arena, Candidates candidates,
                                   double ceiling);
// The candidates that have been given a verdict.
uint64_t scheduler_count(const Scheduler *scheduler);
