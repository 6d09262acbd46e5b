// The totals of a batch's rows.
#pragma once

#include "report/json.h"
#include "report/page.h"

typedef struct {
    const char *text;
    size_t count;
} TotalsCount;

typedef Array(TotalsCount) TotalsCounts;

// Start one as `Totals totals = {arena}`. It does not grow with the number of rows.
typedef struct {
    Arena *arena;
    size_t passing, unjudged, fixed, partial, unfixed, unbuilt, errors;
    TotalsCounts extracts, causes;
} BatchTotals;

void totals_add(BatchTotals *totals, Json *row);
// The rows that are fixed or passing.
size_t totals_good(const BatchTotals *totals);
// The count of each outcome, then the most common error and the most common suggestion.
void render_totals(Page *page, const BatchTotals *totals);
