// What the rows of a batch come to.
#pragma once

#include "report/json.h"
#include "report/page.h"

typedef struct {
    const char *text;
    size_t count;
} Mention;

typedef Array(Mention) Mentions;

// Start one as `Totals totals = {arena}`. It does not grow with the number of rows.
typedef struct {
    Arena *arena;
    size_t passing, unjudged, fixed, partial, unfixed, unbuilt, errors;
    Mentions extracts, causes;
} Totals;

void totals_add(Totals *totals, Json *row);
// The rows that are fixed or passing.
size_t totals_good(const Totals *totals);
// The count of each outcome, then the most common error and the most common suggestion.
void render_totals(Page *page, const Totals *totals);
