// From edits to settings of a switched build.
#pragma once

#include "lang/mutant_schema.h"
#include "repair/edit.h"

typedef struct {
    Site *site;
    uint32_t choice;
    const Node *formula; // may be NULL
} PlanSwitch;

typedef Array(PlanSwitch) PlanSwitches;

// Adds what the edit needs to the schema, and returns the switches that make it; none when it
// needs a rebuild. A hole gets one switch, without its formula.
PlanSwitches plan_edit(Arena *arena, MutantSchema *schema, const Edit *edit);

// The marks of which a probe must reach one for the edit to matter; none when that is unknown.
Indexes plan_marks(Arena *arena, const MutantSchema *schema, const Edit *edit);

// Whether all that the switches select is in the build.
bool switches_are_built(PlanSwitches switches);
