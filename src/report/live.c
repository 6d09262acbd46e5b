#include "report/live.h"

#include "report/json.h"
#include "report/record.h"
#include "report/render.h"

enum { SHOWN_BYTES = 1500 };

void record_selection(Json *record, const TestSelection *selection) {
    Json *changed = json_list();
    array_each (change, &selection->changed) {
        Json *json = json_map();
        json_put(json, "file", json_text(change->path));
        json_put(json, "function", json_text(change->function));
        json_append(changed, json);
    }
    Json *tests = json_list();
    array_each (test, &selection->tests) {
        Json *json = json_map();
        json_put(json, "name", json_text(test->name));
        json_put(json, "why", json_text(test->why));
        json_append(tests, json);
    }
    json_put(record, "changed", changed);
    json_put(record, "tests", tests);
    json_put(record, "total_tests", json_count(selection->total_tests));
}

static Json *failure_json(const Failure *failure) {
    Json *json = json_map();
    json_put(json, "name", json_text(failure->name));
    json_put(json, "how", json_text(failure->how));
    json_put(json, "file", json_text(failure->file));
    json_put(json, "line", failure->file ? json_count(failure->line) : NULL);
    return json;
}

void record_turn(Json *record, const FixResult *result) {
    json_put(record, "status", json_text(fix_status_name(result)));
    json_put(record, "set_aside", record_set_aside(result->baseline.set_aside));
    record_selection(record, &result->selection);
    Json *failures = json_list();
    array_each (failure, &result->failures)
        json_append(failures, failure_json(failure));
    json_put(record, "failures", failures);
    json_put(record, "patches", record_patches(result->patches));
    json_put(record, "incomplete", result->incomplete.size ? json_bytes(result->incomplete) : NULL);
    Json *stats = json_with("tests_run", json_count(result->stats.tests_run));
    json_put(record, "stats", record_stats(stats, &result->stats));
}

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

void render_turn(Page *page, const FixResult *result) {
    double seconds = result->stats.seconds;
    const char *failing = page_count(page, result->failures.count,
                                     result->baseline.noun ? result->baseline.noun : "test");
    Str why = str_trim(result->incomplete);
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

void render_description(Page *page, const ChangesWhen *when) {
    if (!when->english && !when->example)
        return;
    page_add(page, INK_PLAIN, "fix 1 changes the result");
    if (when->english)
        page_add(page, INK_PLAIN, " only when  %s", page_name(page, when->english));
    if (when->example)
        page_add(page, INK_FAINT, "      e.g. %s", page_name(page, when->example));
    page_add(page, INK_PLAIN, "\n\n");
}
