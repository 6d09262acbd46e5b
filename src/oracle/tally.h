// How a relation fares on the unedited subject: its groups, its score and the paths that it takes.
#pragma once

#include "oracle/relation.h"

typedef struct {
    Group group;
    Reading reading;
} Entry;

typedef Array(Entry) Entries;

typedef struct {
    const Relation *relation;
    Entries entries; // the groups that hold or are violated
    size_t violated;
    size_t unmet, outside, rejected; // skipped groups, by their GroupState
    size_t paths_union, paths_shared;
} Tally;

typedef Array(Tally) Tallies;

// Adds a group for each source. One of the first `given` is kept even if its follow-ups are itself.
// A mistake in the relation is an ERROR_INPUT, unless the relation is a guess.
MUST_CHECK Error *tally_add(Tally *tally, Arena *arena, Asker *asker, Inputs sources, size_t given);
// Adds the groups that darn.yml spells out. A mistake in the relation is an ERROR_INPUT.
MUST_CHECK Error *tally_add_given(Tally *tally, Arena *arena, Asker *asker);
// Counts the paths. It is an ERROR_INPUT when Lua failed on every group that has answers, or no
// input met the precondition.
MUST_CHECK Error *tally_close(Tally *tally, Arena *arena);

// The share of the groups that hold; NAN without any.
double tally_score(const Tally *tally);
// Why it has no groups, as a sentence.
const char *tally_excuse(Arena *arena, const Tally *tally);
// The relations, the likeliest to expose a fault first. ORDER_ADAPTIVE starts as ORDER_VIOLATIONS.
Indexes tallies_order(Arena *arena, Tallies tallies, RelationOrder order);

// The shortest violated group, shrunk for as long as it stays violated in the same way.
MUST_CHECK Error *tally_smallest(const Tally *tally, Arena *arena, Asker *asker, Reading *smallest);
