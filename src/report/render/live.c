// `darn affected` and `darn watch`, for a terminal.
#include "report/render.h"

enum { SHOWN_BYTES = 1500 };

void render_affected(Page *page, const TestSelection *selection, const char *noun) {
    if (selection->changed.count == 0)
        page_line(page, INK_GREEN, "changed", "no code");
    array_each (change, &selection->changed)
        page_line(page, INK_YELLOW, change == selection->changed.items ? "changed" : "", "%s%s%s",
                  change->function ? page_name(page, change->function) : "",
                  change->function ? " in " : "", page_name(page, change->path));
    page_line(page, INK_BOLD, "affects", "%zu of %s", selection->tests.count,
              page_count(page, selection->total_tests, noun));
    array_each (test, &selection->tests) {
        page_add(page, INK_PLAIN, "   %s  ", page_name(page, test->name));
        page_add(page, INK_FAINT, "%s", page_name(page, test->why));
        page_add(page, INK_PLAIN, "\n");
    }
}

void render_selection(Page *page, const TestSelection *selection) {
    Strings names = {0};
    array_each (change, &selection->changed)
        array_push(page->text.arena, &names, change->function ? change->function : change->path);
    if (names.count)
        page_line(page, INK_BOLD, "changed", "%s; running %zu of %zu", page_names(page, names),
                  selection->tests.count, selection->total_tests);
}

void render_failure(Page *page, const Failure *failure) {
    const char *place = failure->file ? format(page->text.arena, " (%s:%u)",
                                               page_name(page, failure->file), failure->line)
                                      : "";
    page_line(page, INK_RED, "fails", "%s%s\n%s", page_name(page, failure->name), place,
              page_name(page, failure->how));
}

void render_watch_run(Page *page, const FixResult *result) {
    double seconds = result->stats.seconds;
    const char *failing = page_count(page, result->failures.count,
                                     result->baseline.noun ? result->baseline.noun : "test");
    Str why = str_trim(result->incomplete);
    if (result->status == FIX_FIXED && result->patches.count)
        render_doubt(page, result->patches.items);
    if (result->status == FIX_INCOMPLETE)
        page_line(page, INK_YELLOW, "waiting", "%.*s", (int)MIN(why.size, SHOWN_BYTES), why.data);
    else if (result->status == FIX_PASSING)
        page_line(page, INK_GREEN, result->baseline.set_aside.count ? "tested" : "passing",
                  "after %.1f s (%s)", seconds,
                  page_count(page, result->stats.tests_run, result->baseline.noun));
    else if (result->status == FIX_FIXED)
        page_line(page, INK_GREEN, fix_status_name(result), "in %.1f s (%s failing)", seconds,
                  failing);
    else if (result->status == FIX_PARTIAL || result->status == FIX_UNFIXED)
        page_line(page, result->patches.count ? INK_YELLOW : INK_RED, fix_status_name(result),
                  "after %.1f s (%s failing)", seconds, failing);
    else
        return;
    array_each (test, &result->baseline.set_aside)
        page_line(page, INK_YELLOW, "aside", "%s %s", page_name(page, test->name),
                  page_name(page, test->reason));
    for (size_t i = 0; i < result->patches.count; i++) {
        const Patch *patch = &result->patches.items[i];
        render_patch(page, patch, i + 1);
        page_add(page, INK_PLAIN, "   fixes   %s\n", page_names(page, patch->fixes));
    }
    page_add(page, INK_PLAIN, "\n");
}

static void add_vetted(Page *page, const PatchAssessment *assessment, size_t number) {
    if (assessment->changes_when || assessment->example) {
        page_add(page, INK_PLAIN, "fix %zu changes the result", number);
        if (assessment->changes_when)
            page_add(page, INK_PLAIN, " only when  %s", page_name(page, assessment->changes_when));
        if (assessment->example)
            page_add(page, INK_FAINT, "      e.g. %s", page_name(page, assessment->example));
        page_add(page, INK_PLAIN, "\n");
    }
    page_add(page, INK_PLAIN, "fix %zu has %s evidence: %s\n", number,
             strength_names[assessment->strength], page_name(page, assessment->reason));
}

void render_vetted(Page *page, Patches patches) {
    array_each (patch, &patches)
        if (patch->assessment.rank == 1)
            render_doubt(page, patch);
    for (size_t i = 0; i < patches.count; i++)
        add_vetted(page, &patches.items[i].assessment, i + 1);
    page_add(page, INK_PLAIN, "\n");
}
