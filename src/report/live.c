#include "report/live.h"

#include "report/record.h"
#include "report/render.h"

enum { TIME_DECIMALS = 3, SHOWN_BYTES = 1500 };

void record_selection(Json *record, const LiveSelection *selection) {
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

static Json *failure_json(const LiveFailure *failure) {
    Json *json = json_map();
    json_put(json, "name", json_text(failure->name));
    json_put(json, "how", json_text(failure->how));
    json_put(json, "file", json_text(failure->text.path));
    json_put(json, "line", failure->text.path ? json_count(failure->line) : NULL);
    return json;
}

static Json *stats_json(const LiveStats *stats) {
    Json *json = json_map();
    double first = stats->first_fix_seconds;
    json_put(json, "tests_run", json_count(stats->tests_run));
    json_put(json, "candidates", json_count(stats->candidates));
    json_put(json, "executions", json_count(stats->executions));
    json_put(json, "builds", json_count(stats->builds));
    json_put(json, "seconds", json_decimal(stats->seconds, TIME_DECIMALS));
    json_put(json, "first_patch_seconds", first < 0 ? NULL : json_decimal(first, TIME_DECIMALS));
    return json;
}

void record_turn(Json *record, const LiveResult *result) {
    static const char *const statuses[] = {
        [LIVE_UNCHANGED] = "unchanged", [LIVE_INCOMPLETE] = "incomplete",
        [LIVE_PASSING] = "passing",     [LIVE_FIXED] = "fixed",
        [LIVE_UNFIXED] = "unfixed",     [LIVE_REFRESHED] = "refreshed",
        [LIVE_CANCELLED] = "cancelled"};
    bool is_whole = result->set_aside.count == 0;
    bool is_partial = (result->status == LIVE_UNFIXED && result->fixes.count) ||
                      (result->status == LIVE_FIXED && !is_whole);
    json_put(record, "status",
             json_text(is_partial                                    ? "partial"
                       : result->status == LIVE_PASSING && !is_whole ? "unjudged"
                                                                     : statuses[result->status]));
    json_put(record, "set_aside", record_set_aside(result->set_aside));
    record_selection(record, &result->selection);
    Json *failures = json_list();
    array_each (failure, &result->failures)
        json_append(failures, failure_json(failure));
    Json *patches = json_list();
    array_each (fix, &result->fixes)
        json_append(patches, record_patch(&fix->patch));
    json_put(record, "failures", failures);
    json_put(record, "patches", patches);
    json_put(record, "incomplete", result->incomplete.size ? json_bytes(result->incomplete) : NULL);
    json_put(record, "stats", stats_json(&result->stats));
}

void render_affected(Page *page, const LiveSelection *selection, const char *noun) {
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

void render_selection(Page *page, const LiveSelection *selection) {
    Strings names = {0};
    array_each (change, &selection->changed)
        array_push(page->text.arena, &names, change->function ? change->function : change->path);
    if (names.count)
        page_line(page, INK_BOLD, "changed", "%s; running %zu of %zu", page_names(page, names),
                  selection->tests.count, selection->total_tests);
}

void render_failure(Page *page, const LiveFailure *failure) {
    const char *place = failure->text.path
                            ? format(page->text.arena, " (%s:%u)",
                                     page_name(page, failure->text.path), failure->line)
                            : "";
    page_line(page, INK_RED, "fails", "%s%s\n%s", page_name(page, failure->name), place,
              page_name(page, failure->how));
}

void render_turn(Page *page, const LiveResult *result) {
    double seconds = result->stats.seconds;
    const char *failing =
        page_count(page, result->failures.count, result->noun ? result->noun : "test");
    Str why = str_trim(result->incomplete);
    if (result->status == LIVE_INCOMPLETE)
        page_line(page, INK_YELLOW, "waiting", "%.*s", (int)MIN(why.size, SHOWN_BYTES), why.data);
    else if (result->status == LIVE_PASSING)
        page_line(page, INK_GREEN, result->set_aside.count ? "tested" : "passing",
                  "after %.1f s (%s)", seconds,
                  page_count(page, result->stats.tests_run, result->noun));
    else if (result->status == LIVE_FIXED)
        page_line(page, INK_GREEN, result->set_aside.count ? "partial" : "fixed",
                  "in %.1f s (%s failing)", seconds, failing);
    else if (result->status == LIVE_UNFIXED)
        page_line(page, result->fixes.count ? INK_YELLOW : INK_RED,
                  result->fixes.count ? "partial" : "unfixed", "after %.1f s (%s failing)", seconds,
                  failing);
    else
        return;
    array_each (test, &result->set_aside)
        page_line(page, INK_YELLOW, "aside", "%s %s", page_name(page, test->name),
                  page_name(page, test->reason));
    for (size_t i = 0; i < result->fixes.count; i++) {
        const Patch *patch = &result->fixes.items[i].patch;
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
