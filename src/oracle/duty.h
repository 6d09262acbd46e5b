// What a probe of a subject demands. A test needs no duty, since it judges itself.
#pragma once

#include "oracle/tally.h"
#include "project/cases.h"

typedef enum {
    DUTY_CASE,     // an input gives the expected output
    DUTY_GROUP,    // a group satisfies its relation
    DUTY_VARIETY,  // some inputs go on giving different outputs
    DUTY_SURVIVAL, // an input goes on ending without a crash
} DutyKind;

typedef struct {
    DutyKind kind;
    const char *name;  // of the case or the relation
    Strs inputs;       // as inputs/domain.h has them; none for one of the user's cases
    bool is_warm_only; // no fresh process confirms it, as those are too slow for so many

    const Case *item; // DUTY_CASE
    Str essence;

    const Relation *relation; // DUTY_GROUP
    bool was_violated;
    float trust; // that its outputs were right, as far as they need not change: 0 to 1
    Array(uint64_t) responses; // the unedited subject's, hashed

    size_t least; // DUTY_VARIETY: of different outputs
} Duty;

typedef Array(Duty) Duties;

Duty duty_of_entry(Arena *arena, const Entry *entry);

// Runs the duty's inputs. Except for a case, the outcome is like a test's: status 0 for a pass, and
// with `explains`, otherwise the reason as its output. Its record and its coverage are those of all
// runs in turn, so the values at a site decide it, as they do a single run. The distance of a group
// that holds is the share of its outputs that changed without need.
MUST_CHECK Error *duty_perform(const Duty *duty, const Reader *reader, Arena *arena, Asker *asker,
                               bool explains, Outcome *outcome);
// Why the outcome of duty_perform, with `explains`, is a failure.
const char *duty_explain(const Duty *duty, const Reader *reader, Arena *arena,
                         const Outcome *outcome);
