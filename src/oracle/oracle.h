// An oracle says what a probe of a subject demands. A test needs none, since it judges itself.
#pragma once

#include "oracle/relation/tally.h"
#include "project/cases.h"

typedef enum {
    ORACLE_CASE,     // an input gives the expected output
    ORACLE_GROUP,    // a group satisfies its relation
    ORACLE_VARIETY,  // some inputs go on giving different outputs
    ORACLE_MINORITY, // some inputs give another output than the commonest
    ORACLE_EXERCISE, // some groups go on putting their relation to the test
    ORACLE_SURVIVAL, // an input goes on ending without a crash
} OracleKind;

typedef struct {
    OracleKind kind;
    const char *name;  // of the case or the relation
    Inputs inputs;     // none for one of the user's cases
    bool is_warm_only; // no fresh process confirms it, as those are too slow for so many

    const Case *item; // ORACLE_CASE
    Str normalised;   // its expected output, as it is compared

    const Relation *relation; // ORACLE_GROUP and ORACLE_EXERCISE
    bool was_violated;
    float trust; // that its outputs were right, as far as they need not change: 0 to 1
    Array(uint64_t) responses; // the unedited subject's, hashed

    size_t least; // how many are "some", for the kinds that say so; otherwise 0
    bool rounds;  // outputs are told apart by behaviour_rounded_hash

    Array(RelationGroup) groups; // ORACLE_EXERCISE
    bool needs_other_input;      // a group whose follow-ups are its source does not count
} Oracle;

typedef Array(Oracle) Oracles;

Oracle oracle_of_entry(Arena *arena, const TallyEntry *entry);
// Whether a group counts for an ORACLE_EXERCISE: its relation applies, and has answers to judge.
bool oracle_is_exercised_by(const Oracle *oracle, const GroupReading *reading);

// Runs the oracle's inputs. Except for a case, the outcome is like a test's: status 0 for a pass,
// and with `explains`, otherwise the reason as its output. Its record and its coverage are those of
// all runs in turn, so the values at a site decide it, as they do a single run. The distance of a
// group that holds is the share of its outputs that changed without need.
MUST_CHECK Error *oracle_run(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                             OutcomeMemo *memo, bool explains, Outcome *outcome);
// Why the outcome of oracle_run, with `explains`, is a failure.
const char *oracle_explain(const Oracle *oracle, const BehaviourReader *reader, Arena *arena,
                           const Outcome *outcome);
