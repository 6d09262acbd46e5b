// How a relation fares on the unedited subject: its groups, its score and the paths that it takes.
#pragma once

#include "oracle/relation/relation.h"

typedef struct {
    RelationGroup group;
    GroupReading reading;
} TallyEntry;

typedef Array(TallyEntry) TallyEntries;

typedef struct {
    const Relation *relation;
    TallyEntries entries; // the groups that hold or are violated
    size_t violated;
    size_t unmet, outside, rejected; // skipped groups, by their GroupState
    size_t paths_union, paths_shared;
} RelationTally;

typedef Array(RelationTally) RelationTallies;

// Adds a group for each source. One of the first `given` is kept even if its follow-ups are itself.
// A mistake in the relation is an ERROR_INPUT, unless the relation is a guess.
MUST_CHECK Error *tally_add(RelationTally *tally, Arena *arena, OutcomeMemo *memo, Inputs sources,
                            size_t given);
// Adds the groups that darn.yml spells out. A mistake in the relation is an ERROR_INPUT.
MUST_CHECK Error *tally_add_given(RelationTally *tally, Arena *arena, OutcomeMemo *memo);
// Counts the paths. It is an ERROR_INPUT when Lua failed on every group that has answers, or no
// input met the precondition.
MUST_CHECK Error *tally_close(RelationTally *tally, Arena *arena);

// The share of the groups that hold; NAN without any.
double tally_score(const RelationTally *tally);
// Why it has no groups, as a sentence.
const char *tally_why_empty(Arena *arena, const RelationTally *tally);
// The relations, the likeliest to expose a fault first. ORDER_ADAPTIVE starts as ORDER_VIOLATIONS.
Indexes tallies_order(Arena *arena, RelationTallies tallies, RelationOrder order);

// The shortest violated group, shrunk for as long as it stays violated in the same way.
MUST_CHECK Error *tally_smallest(const RelationTally *tally, Arena *arena, OutcomeMemo *memo,
                                 GroupReading *smallest);
