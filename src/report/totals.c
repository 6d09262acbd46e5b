#include "report/totals.h"

#include <string.h>

enum { MOST_TEXTS = 32 };

static void count_text(Arena *arena, TotalsCounts *counts, const char *text) {
    array_each (known, counts) {
        if (strcmp(known->text, text) == 0) {
            known->count++;
            return;
        }
    }
    if (counts->count < MOST_TEXTS)
        array_push(arena, counts, (TotalsCount){str_terminated(arena, str_of(text)), 1});
}

static TotalsCount most_common(TotalsCounts counts) {
    TotalsCount best = {0};
    array_each (each, &counts)
        best = each->count > best.count ? *each : best;
    return best;
}

void totals_add(BatchTotals *totals, Json *row) {
    const char *pattern = json_get_text(row, "suggested_extract.pattern");
    const char *cause = json_get_text(row, "error.message");
    if (pattern)
        count_text(totals->arena, &totals->extracts, pattern);
    if (json_get_first(row, "compile_errors")) {
        totals->unbuilt++;
    } else if (cause) {
        totals->errors++;
        count_text(totals->arena, &totals->causes, cause);
    } else {
        totals->passing += json_is(row, "status", "passing");
        totals->unjudged += json_is(row, "status", "unjudged");
        totals->fixed += json_is(row, "status", "fixed");
        totals->partial += json_is(row, "status", "partial");
        totals->unfixed += json_is(row, "status", "unfixed");
    }
}

size_t totals_good(const BatchTotals *totals) {
    return totals->passing + totals->fixed;
}

void render_totals(Page *page, const BatchTotals *totals) {
    const TotalsCount outcomes[] = {
        {"passing", totals->passing},           {"fixed", totals->fixed},
        {"partly fixed", totals->partial},      {"unfixed", totals->unfixed},
        {"not fully judged", totals->unjudged}, {"not building", totals->unbuilt},
        {"with an error", totals->errors}};
    Buffer counts = {.arena = page->text.arena};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (outcomes[i].count)
            buffer_format(&counts, "%s%zu %s", counts.size ? ", " : "", outcomes[i].count,
                          outcomes[i].text);
    if (counts.size)
        page_line(page, INK_PLAIN, "", "%s", buffer_str(&counts).data);
    TotalsCount cause = most_common(totals->causes);
    if (cause.count)
        page_line(page, INK_RED, "error", "for %s: %s", page_count(page, cause.count, "path"),
                  cause.text);
    TotalsCount extract = most_common(totals->extracts);
    if (extract.count)
        page_line(page, INK_YELLOW, "note",
                  "The prompts differ in %s. To compare only the answers, add --extract '%s'",
                  page_count(page, extract.count, "path"), extract.text);
}
