#include "report/record.h"

#include "report/json.h"

#include "report/appraisal.h"

enum { SCHEMA = 1, TIME_DECIMALS = 3, SCORE_DECIMALS = 4, LONGEST_OUTPUT = 16 << 10 };

Json *record_new(void) {
    Json *record = json_map();
    json_put(record, "schema", json_count(SCHEMA));
    return record;
}

static Json *error_json(const Error *error) {
    if (!error)
        return NULL;
    Json *json = json_map();
    json_put(json, "message", json_text(error->message));
    json_put(json, "hint", json_text(error->hint));
    return json;
}

void record_error(Json *record, const Error *error) {
    if (error)
        json_put(record, "error", error_json(error));
}

static Json *baseline_json(const Baseline *baseline) {
    if (!baseline->runner)
        return NULL;
    Json *json = json_map();
    json_put(json, "runner", json_text(baseline->runner));
    json_put(json, "total", json_count(baseline->total));
    json_put(json, "relations", json_count(baseline->relations));
    json_put(json, "failing", json_texts(baseline->failing));
    return json;
}

static Json *lines_json(SuspiciousLines lines) {
    Json *list = json_list();
    array_each (line, &lines) {
        Json *json = json_map();
        json_put(json, "file", json_text(line->path));
        json_put(json, "line", json_count(line->line));
        json_put(json, "text", json_bytes(line->text));
        json_put(json, "score", json_decimal(line->score, SCORE_DECIMALS));
        json_put(json, "failing", json_count(line->failing));
        json_put(json, "passing", json_count(line->passing));
        json_put(json, "test", json_text(line->test));
        json_append(list, json);
    }
    return list;
}

Json *record_patch(const Patch *patch) {
    Json *json = json_map();
    json_put(json, "diff", json_verbatim(patch->diff));
    json_put(json, "summary", json_text(patch->summary));
    json_put(json, "file", json_text(patch->path));
    json_put(json, "line", json_count(patch->line));
    json_put(json, "fixes", json_texts(patch->fixes));
    json_put(json, "still_failing", json_texts(patch->still_failing));
    record_appraisal(json, &patch->appraisal);
    return json;
}

Json *record_stats(Json *json, const Stats *stats) {
    json_put(json, "candidates", json_count(stats->candidates));
    json_put(json, "executions", json_count(stats->executions));
    json_put(json, "builds", json_count(stats->builds));
    json_put(json, "seconds", json_decimal(stats->seconds, TIME_DECIMALS));
    double first = stats->first_patch_seconds;
    json_put(json, "first_patch_seconds", first < 0 ? NULL : json_decimal(first, TIME_DECIMALS));
    return json;
}

static Json *unsteady_json(UnsteadyTests tests) {
    Json *list = json_list();
    array_each (test, &tests) {
        Json *json = json_map();
        json_put(json, "name", json_text(test->name));
        json_put(json, "kind", json_text(unsteadiness_name(test->kind)));
        json_put(json, "after", json_text(test->after));
        json_append(list, json);
    }
    return list;
}

Json *record_set_aside(SetAsides tests) {
    Json *list = json_list();
    array_each (test, &tests) {
        Json *json = json_with("name", json_text(test->name));
        json_put(json, "reason", json_text(test->reason));
        json_append(list, json);
    }
    return list;
}

static Json *hints_json(Hints hints) {
    Json *list = json_list();
    array_each (hint, &hints) {
        Json *json = json_map();
        json_put(json, "file", json_text(hint->path));
        json_put(json, "line", json_count(hint->line));
        json_put(json, "kind", json_text(hint->kind));
        json_append(list, json);
    }
    return list;
}

static Json *extract_json(ExtractAdvice advice) {
    if (!advice.pattern)
        return NULL;
    Json *json = json_map();
    json_put(json, "pattern", json_text(advice.pattern));
    json_put(json, "tests_passed", json_count(advice.passed));
    return json;
}

static Json *rebuilt_json(Rebuilding rebuilt) {
    if (!rebuilt.cause)
        return NULL;
    Json *json = json_with("cause", json_text(rebuilt.cause));
    json_put(json, "message", json_text(rebuilt.message));
    return json;
}

void record_marks(Json *record, const FixResult *result) {
    const Baseline *baseline = &result->baseline;
    bool is_known = baseline->runner || result->compile_errors.count;
    size_t failed =
        baseline->runner ? baseline->failing.count - baseline->violated : baseline->total;
    json_put(record, "tests_passed",
             is_known ? json_count(baseline->total - failed - baseline->unjudged) : NULL);
    json_put(record, "tests_total",
             baseline->runner || baseline->total ? json_count(baseline->total) : NULL);
    json_put(record, "compile_errors", json_texts(result->compile_errors));
}

Json *record_patches(Patches patches) {
    Json *list = json_list();
    array_each (patch, &patches)
        json_append(list, record_patch(patch));
    return list;
}

void record_fix(Json *record, const FixResult *result, size_t applied) {
    json_put(record, "status", json_text(fix_status_name(result)));
    json_put(record, "patches", record_patches(result->patches));
    if (result->is_hinted)
        json_put(record, "hints", hints_json(result->hints));
    json_put(record, "questions", record_dilemmas(result->dilemmas));
    json_put(record, "applied", applied ? json_count(applied) : NULL);
    json_put(record, "baseline", baseline_json(&result->baseline));
    json_put(record, "suspicious", lines_json(result->suspicious));
    json_put(record, "notes", json_texts(result->notes));
    json_put(record, "rebuilt", rebuilt_json(result->rebuilt));
    json_put(record, "suggested_extract", extract_json(result->extract));
    json_put(record, "set_aside", record_set_aside(result->baseline.set_aside));
    json_put(record, "unsteady", unsteady_json(result->unsteady));
    json_put(record, "cut_short", json_flag(result->cut_short));
    json_put(record, "stats", record_stats(json_map(), &result->stats));
}

static Json *output_json(Str output) {
    return json_bytes(str_head(output, LONGEST_OUTPUT));
}

static Json *failure_json(const Failure *failure) {
    Json *json = json_map();
    json_put(json, "name", json_text(failure->name));
    json_put(json, "how", json_text(failure->how));
    if (!str_equal(failure->expected, failure->actual)) {
        json_put(json, "expected", output_json(failure->expected));
        json_put(json, "actual", output_json(failure->actual));
    }
    return json;
}

static Json *check_json(const CheckResult *result) {
    static const char *const verdicts[] = {
        [CHECK_PASS] = "pass", [CHECK_FAIL] = "fail", [CHECK_INVALID] = "invalid"};
    Json *names = json_list();
    Json *relations = json_list();
    Json *failures = json_list();
    for (size_t i = 0; i < result->failures.count; i++) {
        json_append(result->failures.items[i].is_relation ? relations : names,
                    json_text(result->failures.items[i].name));
        json_append(failures, failure_json(&result->failures.items[i]));
    }
    Json *json = json_map();
    json_put(json, "patch", json_text(result->patch));
    json_put(json, "verdict",
             json_text(check_is_unjudged(result) ? "unjudged" : verdicts[result->verdict]));
    json_put(json, "failed_tests", names);
    json_put(json, "passed_tests", json_texts(result->passed));
    json_put(json, "skipped_tests", json_texts(result->skipped));
    json_put(json, "set_aside", record_set_aside(result->set_aside));
    json_put(json, "violated_relations", relations);
    json_put(json, "total", json_count(result->total));
    json_put(json, "failures", failures);
    json_put(json, "notes", json_texts(result->notes));
    json_put(json, "flags", json_texts(result->flags));
    record_appraisal(json, &result->appraisal);
    record_error(json, result->invalid);
    return json;
}

void record_check(Json *record, CheckResults results, bool cut_short) {
    Json *list = json_list();
    array_each (result, &results)
        json_append(list, check_json(result));
    json_put(record, "results", list);
    json_put(record, "cut_short", json_flag(cut_short));
}

void record_locate(Json *record, const LocateResult *result, size_t most) {
    SuspiciousLines lines = result->lines;
    lines.count = MIN(lines.count, most);
    json_put(record, "baseline", baseline_json(&result->baseline));
    json_put(record, "lines", lines_json(lines));
    json_put(record, "notes", json_texts(result->notes));
}

static Json *confinement_json(Confinement confinement) {
    Json *json = json_map();
    json_put(json, "workspace", json_text(confinement.overlay ? "overlay" : "copy"));
    json_put(json, "why_copy", json_text(confinement.why_copy));
    json_put(json, "pid_namespace", json_flag(confinement.pid_namespace));
    json_put(json, "landlock_abi", json_count((uint64_t)confinement.landlock_abi));
    Arena *arena = arena_new();
    Weaknesses weaknesses = confinement_weaknesses(arena, &confinement);
    Json *weaker = json_list();
    array_each (weakness, &weaknesses) {
        Json *item = json_with("promise", json_text(weakness->promise));
        json_put(item, "how", json_text(weakness->how));
        json_append(weaker, item);
    }
    json_put(json, "weaker", weaker);
    arena_free(arena);
    return json;
}

void record_diagnosis(Json *record, const Config *config, const Diagnosis *diagnosis) {
    Json *tools = json_list();
    for (size_t i = 0; i < diagnosis->tools.count; i++) {
        const LanguageTool *tool = &diagnosis->tools.items[i];
        Json *json = json_map();
        json_put(json, "name", json_text(tool->name));
        json_put(json, "found", json_text(tool->found));
        json_put(json, "needed", json_text(tool->needed));
        json_append(tools, json);
    }
    json_put(record, "root", json_text(config->root));
    json_put(record, "config", json_text(config->file));
    json_put(record, "runner", json_text(diagnosis->runner));
    json_put(record, "cases", json_count(diagnosis->cases));
    json_put(record, "editable", json_texts(diagnosis->editable));
    json_put(record, "baseline", baseline_json(&diagnosis->baseline));
    json_put(record, "notes", json_texts(diagnosis->notes));
    json_put(record, "tools", tools);
    json_put(record, "confinement", confinement_json(diagnosis->confinement));
    json_put(record, "problem", error_json(diagnosis->problem));
}
