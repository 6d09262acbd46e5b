// Reverse code coverage: from changed definitions to the tests that they can affect.
#pragma once

#include "engine/live/roster.h"

// A document, whose `now` is the text after the change.
typedef struct {
    Document *document;
    const Outline *before;
    const Unit *unit; // of the text that the map was measured on; may be NULL
} Revised;

typedef Array(Revised) Revisions;

// Makes the affected tests due and their part of the map out of date, and says which documents
// need discovery. Appends the changed definitions to `selection->changed`.
void select_tests(Graph *graph, const Sightings *sightings, Revisions revisions, Roster *roster,
                  TestSelection *selection);
// Lists the tests that are due, and with `otherwise` all others, for that reason. A relation counts
// as one test.
void select_list(Arena *arena, const Roster *roster, const char *otherwise,
                 TestSelection *selection);
