// An oracle says what a probe of a subject demands. A test needs none, since it judges itself.
#pragma once

#include "oracle/tally.h"
#include "project/cases.h"

typedef enum {
    DUTY_CASE,     // an input gives the expected output
    DUTY_GROUP,    // a group satisfies its relation
    DUTY_VARIETY,  // some inputs go on giving different outputs
    DUTY_MINORITY, // some inputs give another output than the commonest
    DUTY_EXERCISE, // some groups go on putting their relation to the test
    DUTY_SURVIVAL, // an input goes on ending without a crash
} DutyKind;

typedef struct {
    DutyKind kind;
    const char *name;  // of the case or the relation
    Inputs inputs;     // none for one of the user's cases
    bool is_warm_only; // no fresh process confirms it, as those are too slow for so many

    const Case *item; // DUTY_CASE
    Str essence;      // its expected output, as it is compared

    const Relation *relation; // DUTY_GROUP and DUTY_EXERCISE
    bool was_violated;
    float trust; // that its outputs were right, as far as they need not change: 0 to 1
    Array(uint64_t) responses; // the unedited subject's, hashed

    size_t least; // how many are "some", for the kinds that say so; otherwise 0
    bool rounds;  // outputs are told apart by behaviour_rounded_hash

    Array(Group) groups;    // DUTY_EXERCISE
    bool needs_other_input; // a group whose follow-ups are its source does not count
} Duty;

typedef Array(Duty) Duties;

Duty duty_of_entry(Arena *arena, const Entry *entry);
// Whether a group counts for a DUTY_EXERCISE: its relation applies, and has answers to judge.
bool duty_is_exercised_by(const Duty *duty, const Reading *reading);

// Runs the oracle's inputs. Except for a case, the outcome is like a test's: status 0 for a pass,
// and with `explains`, otherwise the reason as its output. Its record and its coverage are those of
// all runs in turn, so the values at a site decide it, as they do a single run. The distance of a
// group that holds is the share of its outputs that changed without need.
MUST_CHECK Error *duty_perform(const Duty *duty, const BehaviourReader *reader, Arena *arena,
                               Asker *asker, bool explains, Outcome *outcome);
// Why the outcome of duty_perform, with `explains`, is a failure.
const char *duty_explain(const Duty *duty, const BehaviourReader *reader, Arena *arena,
                         const Outcome *outcome);
