// The patches that a search has found, each confirmed as plain text on a plain build.
#pragma once

#include "repair/vetter.h"

typedef struct {
    const Version *version;
    const Judgement *judgements; // by probe
    size_t failing;
    double penalty; // what its evidence adds to its cost
} Finding;

typedef Array(Finding) FindingList;

typedef struct {
    const Lab *lab;
    Arena *arena;
    Vetter *vetter;      // may be NULL
    FindingList patches; // cheapest first, with their penalties
    Finding partial;     // its version is NULL while there is none
    Map examined;        // version hashes
} Findings;

typedef Array(const Version *) Versions;

// Examines the versions, one to a lane. Those that pass become patches, and the others are added
// to `*refuted`. With `are_partial`, one that mends some probes and breaks none may become the
// partial fix.
MUST_CHECK Error *findings_confirm(Findings *findings, Versions versions, bool are_partial,
                                   FindingList *refuted);
// Drops from each of the first patches the edits that it does not need.
MUST_CHECK Error *findings_minimise(Findings *findings, size_t top);
// The cost of the cheapest patch, with its penalty; infinite without one.
double findings_best_cost(const Findings *findings);
