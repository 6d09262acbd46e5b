#include "serve/lsp/findings.h"

#include "report/record.h"
#include "text/diff.h"
#include "text/encoding.h"

#include <inttypes.h>
#include <string.h>

enum { TIME_DECIMALS = 4 };

static const char *const goal_names[] = {[LIVE_FIX_CHANGED] = "changed",
                                         [LIVE_FIX_ALL] = "all",
                                         [LIVE_REFRESH_CHANGED] = "map",
                                         [LIVE_REFRESH_ALL] = "whole-map"};

const char *findings_goal_name(LiveGoal goal) {
    return goal_names[goal];
}

bool findings_goal_of(const char *name, LiveGoal *goal) {
    for (size_t i = 0; name && i < COUNT_OF(goal_names); i++)
        if (strcmp(name, goal_names[i]) == 0) {
            *goal = (LiveGoal)i;
            return true;
        }
    return false;
}

// An editor that opens a file may take its byte order mark away, and make its line ends "\n".
const char *findings_fingerprint(Arena *arena, Str text) {
    Arena *scratch = arena_new();
    uint64_t hash = str_hash(encoding_with_lf(scratch, encoding_without_mark(text)), 0);
    arena_free(scratch);
    return format(arena, "%016" PRIx64, hash);
}

// The byte order mark of a file on disk takes no column in an editor.
static Json *write_range(Str text, bool is_buffer, Span span, LspColumns columns) {
    Str shown = is_buffer ? text : encoding_without_mark(text);
    uint32_t hidden = (uint32_t)(text.size - shown.size);
    span = (Span){MAX(span.start, hidden) - hidden, MAX(span.end, hidden) - hidden};
    return range_write(range_at(shown, span, columns));
}

Json *findings_write_failures(const Failures *failures, LspColumns columns) {
    Json *list = json_list();
    array_each (failure, failures) {
        Json *json = record_failure(failure);
        if (failure->file)
            json_put(json, "range",
                     write_range(failure->text, failure->is_buffer, failure->span, columns));
        json_append(list, json);
    }
    return list;
}

// An insertion, or a change of spacing, is marked on its line's code.
static Span mark_of(Str bytes, Span span) {
    Str code = str_trim(span_text(bytes, span));
    if (code.size == 0)
        code = str_trim(span_text(bytes, text_line_at(bytes, span.start)));
    if (code.size == 0)
        return span;
    uint32_t start = (uint32_t)(code.data - bytes.data);
    return (Span){start, start + (uint32_t)code.size};
}

static Json *write_replacement(Arena *scratch, const ChangedFile *file, Splice splice,
                               LspColumns columns) {
    Str text = file->before;
    Span span = range_widen(text, splice.span);
    Buffer new_text = {.arena = scratch};
    buffer_add(&new_text, str_slice(text, span.start, splice.span.start));
    buffer_add(&new_text, splice.text);
    buffer_add(&new_text, str_slice(text, splice.span.end, span.end));
    return JSON_MAP({"range", write_range(text, file->is_buffer, span, columns)},
                    {"old_text", json_verbatim(span_text(text, span))},
                    {"new_text", json_verbatim(buffer_str(&new_text))},
                    {"mark", write_range(text, file->is_buffer, mark_of(text, span), columns)});
}

static Json *write_edit(const ChangedFile *file, LspColumns columns) {
    Arena *scratch = arena_new();
    Splices splices = diff_token_splices(scratch, file->before, file->after);
    Json *replacements = json_list();
    array_each (splice, &splices)
        json_append(replacements, write_replacement(scratch, file, *splice, columns));
    Json *json = JSON_MAP({"file", json_text(file->path)},
                          {"before", json_text(findings_fingerprint(scratch, file->before))},
                          {"after", json_text(findings_fingerprint(scratch, file->after))},
                          {"replacements", replacements});
    arena_free(scratch);
    return json;
}

Json *findings_write_suggestions(const Patches *fixes, LspColumns columns) {
    Json *list = json_list();
    array_each (fix, fixes) {
        Json *edits = json_list();
        array_each (file, &fix->files)
            json_append(edits, write_edit(file, columns));
        Json *json = record_patch(fix);
        json_put(json, "confirmed", json_flag(fix->is_confirmed));
        json_put(json, "edits", edits);
        json_append(list, json);
    }
    return list;
}

static void write_selection(Json *run, const TestSelection *selection) {
    Json *tests = json_list();
    array_each (test, &selection->tests)
        json_append(tests, json_text(test->name));
    json_put(run, "changed", record_changed(selection));
    json_put(run, "tests", tests);
    json_put(run, "total_tests", json_count(selection->total_tests));
}

static Json *write_time(double seconds) {
    return seconds < 0 ? NULL : json_decimal(seconds, TIME_DECIMALS);
}

static Json *write_stats(const EngineStats *stats) {
    Json *json = json_with("tests_run", json_count(stats->tests_run));
    json_put(json, "candidates", json_count(stats->candidates));
    json_put(json, "executions", json_count(stats->executions));
    json_put(json, "builds", json_count(stats->builds));
    json_put(json, "seconds", write_time(stats->seconds));
    json_put(json, "failures_seconds", write_time(stats->failures_seconds));
    json_put(json, "first_fix_seconds", write_time(stats->first_patch_seconds));
    json_put(json, "confirmed_seconds", write_time(stats->confirmed_seconds));
    return json;
}

Json *findings_write_run(const FixResult *result, const Error *error, LspColumns columns) {
    if (error) {
        const char *status = error->kind == ERROR_STOPPED ? "cancelled"
                             : error->kind == ERROR_INPUT ? "misconfigured"
                                                          : "error";
        return JSON_MAP({"status", json_text(status)}, {"error", json_error(error)});
    }
    // The log tells of a partial fix by its suggestion alone.
    FixStatus status = result->status == FIX_PARTIAL ? FIX_UNFIXED : result->status;
    Json *run = json_with("status", json_text(fix_status_word(status)));
    json_put(run, "runner", json_text(result->baseline.runner));
    json_put(run, "noun", json_text(result->baseline.noun));
    if (result->status == FIX_INCOMPLETE)
        json_put(run, "why", json_bytes(result->incomplete));
    write_selection(run, &result->selection);
    json_put(run, "failures", findings_write_failures(&result->failures, columns));
    if (result->baseline.set_aside.count)
        json_put(run, "set_aside", record_set_aside(result->baseline.set_aside));
    if (result->notes.count)
        json_put(run, "notes", json_texts(result->notes));
    json_put(run, "suggestions", findings_write_suggestions(&result->patches, columns));
    json_put(run, "stats", write_stats(&result->stats));
    return run;
}

LspFailures findings_read_failures(Arena *arena, Json *list) {
    LspFailures failures = {0};
    Jsons items = json_get_items(list, "");
    array_each (item, &items) {
        LspFailure failure = {json_get_text(*item, "name"), json_get_text(*item, "how")};
        if (range_read(json_get(*item, "range"), &failure.range))
            failure.path = json_get_text(*item, "file");
        array_push(arena, &failures, failure);
    }
    return failures;
}

static LspFileEdit read_file(Arena *arena, Json *edit) {
    LspFileEdit file = {json_get_text(edit, "file"), json_get_text(edit, "before"),
                        json_get_text(edit, "after")};
    Jsons items = json_get_items(edit, "replacements");
    array_each (item, &items) {
        LspTextEdit replacement = {.text = json_get_bytes(*item, "new_text")};
        range_read(json_get(*item, "range"), &replacement.range);
        range_read(json_get(*item, "mark"), &replacement.mark);
        array_push(arena, &file.replacements, replacement);
    }
    return file;
}

LspSuggestions findings_read_suggestions(Arena *arena, Json *list) {
    LspSuggestions suggestions = {0};
    Jsons items = json_get_items(list, "");
    array_each (item, &items) {
        LspSuggestion suggestion = {.summary = json_get_text(*item, "summary"),
                                    .changes_when = json_get_text(*item, "changes_when"),
                                    .example = json_get_text(*item, "example"),
                                    .label = json_get_text(*item, "evidence.label"),
                                    .reason = json_get_text(*item, "evidence.reason"),
                                    .witness = json_get_text(*item, "evidence.witness"),
                                    .is_doubted = json_get_flag(*item, "evidence.doubted"),
                                    .diff = json_get_bytes(*item, "diff"),
                                    .fixes = json_get_texts(arena, *item, "fixes"),
                                    .still_failing = json_get_texts(arena, *item, "still_failing"),
                                    .is_confirmed = json_get_flag(*item, "confirmed")};
        Jsons edits = json_get_items(*item, "edits");
        array_each (edit, &edits)
            array_push(arena, &suggestion.files, read_file(arena, *edit));
        array_push(arena, &suggestions, suggestion);
    }
    return suggestions;
}
