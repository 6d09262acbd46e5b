// What the statements that ran late in a trial (see WIRE_LATE) say of a loop that the trial never
// left. docs/time-limits.md gives the rules.
#pragma once

#include "run/runner.h"

typedef struct {
    // A loop has lasted all that time, and it does not go through a collection, move a counter
    // towards its bound or watch the clock.
    bool seems_endless;
    bool is_endless; // nothing that it does can end it
    // When not NULL, the loop is also endless if the values of `state` repeat at this statement.
    const Node *statement;
    Nodes state;
} LoopAnalysis;

// With `has_short_input`, a loop that reads stdin at every step has used it up.
LoopAnalysis loop_analyse(Arena *arena, const MutantSchema *schema, const Outcome *outcome,
                          bool has_short_input);

// Whether the last quarter of the rows holds only known values, and is periodic.
bool loop_state_repeats(SiteRecord record);
