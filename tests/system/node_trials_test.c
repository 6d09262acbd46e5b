// What a Node worker spares its trials, and that their verdicts stay the same. No test is timed:
// each wait here is far longer than the suite may take, and the projects count their own work.
#include "support/trial_job.h"

#include <string.h>

enum { STEP_LIMIT = 1000000, TRIALS = 12 };
static const double patient_seconds = 1000;

// Each candidate deletes or changes the statement that a comment names.
static const char library[] = "var unit = 1;\n"
                              "exports.isEdited = () => {\n"
                              "  let isEdited = true;\n"
                              "  isEdited = false; // flag\n"
                              "  return isEdited;\n"
                              "};\n"
                              "exports.count = (end) => {\n"
                              "  let at = 0;\n"
                              "  while (at < end) {\n"
                              "    at += 1; // advance\n"
                              "  }\n"
                              "  return at;\n"
                              "};\n"
                              "exports.fill = (items) => {\n"
                              "  items.push(1); // fill\n"
                              "  return items;\n"
                              "};\n"
                              "exports.scale = (value) => {\n"
                              "  value = value * unit; // scale\n"
                              "  return value;\n"
                              "};\n";

// `seen` outlasts every reload, and the test "reports" gives it as the reason for its failure.
static const char tests[] =
    "const os = require('os'), { performance } = require('perf_hooks');\n"
    "const seen = (os.seen = os.seen || { setUps: 0, tearDowns: 0 });\n"
    "const work = () => { for (const end = Date.now() + 60; Date.now() < end; ); };\n"
    "const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));\n"
    "it('reports', () => { throw new Error(JSON.stringify(seen)); });\n"
    "it('counts', () => assert.equal(lib.count(100) + Number(lib.isEdited() &&\n"
    "  lib.count(900000) - 900000), 100));\n"
    "it('scales', () => assert.equal(lib.scale(3), 3));\n"
    "it('sleeps', async () => {\n"
    "  const [unit, order] = [lib.isEdited() ? 400e3 : 0, []];\n"
    "  const starts = [Date.now(), +new Date(), performance.now()];\n"
    "  await Promise.all([2, 1].map((n) => sleep(n * unit + 5 * n).then(() => order.push(n))));\n"
    "  const ends = [Date.now(), +new Date(), performance.now()];\n"
    "  assert.equal(order.join(), '1,2');\n"
    "  assert(ends.every((end, i) => end - starts[i] >= 2 * unit));\n"
    "}, 1e8);\n"
    "it('serves', async () => {\n"
    "  const http = require('http');\n"
    "  assert(!(http.last && http.last.listening));\n"
    "  http.last = http.createServer((_, response) => lib.isEdited() || response.end());\n"
    "  await new Promise((resolve) => http.last.listen(0, '127.0.0.1', resolve));\n"
    "  await new Promise((resolve, reject) => http.get({ host: '127.0.0.1', agent: false,\n"
    "    port: http.last.address().port }, (it) => it.resume().on('end', resolve))\n"
    "    .on('error', reject));\n"
    "  http.last.close();\n"
    "}, 1e8);\n"
    "describe('costly', () => {\n"
    "  let items;\n"
    "  setUp(() => { work(); seen.setUps++; items = lib.fill([]); });\n"
    "  tearDown(() => { seen.tearDowns++; });\n"
    "  it('reads', () => { lib.isEdited(); assert.equal(items.length, 1); });\n"
    "});\n"
    "describe('costly too', () => {\n"
    "  let items;\n"
    "  setUp(() => { work(); items = [1]; });\n"
    "  it('consumes', () => { lib.isEdited(); assert.equal(items.pop(), 1); });\n"
    "});\n";

typedef struct {
    const char *script, *head;
} Row;

#define LOADS "const assert = require('assert'), lib = require('../lib.js');\n"

static const Row rows[] = {
    {"mocha", LOADS "const [setUp, tearDown] = [before, after];\n"},
    {"jest --env=node", LOADS "const [setUp, tearDown] = [beforeAll, afterAll];\n"},
    {"vitest run",
     "import { it, describe, beforeAll as setUp, afterAll as tearDown } from 'vitest';\n"
     "import assert from 'node:assert';\nimport * as lib from '../lib.js';\n"},
};

static const Row *row;

static TrialJob job;
static struct { TrialSettings flag, advance, fill, overwrite; } edits;

static bool zeroes_unit(const Edit *edit) {
    return edit_sets_global(edit) && !edit->is_hole &&
           strstr(edit_summary(job.arena, edit), "unit = 0") &&
           edit->changes.items[0].kind == CHANGE_BEFORE && !edit->changes.items[0].condition;
}

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void put_package(const char *folder, const char *script) {
    put(folder, "package.json", format(test_arena(), "{\"scripts\": {\"test\": \"%s\"}}", script));
    project_link_modules(folder);
}

static void start_job(const char *script, const char *path, const char *text) {
    trial_job_open(&job);
    put_package(job.folder, script);
    put(job.folder, "lib.js", library);
    put(job.folder, path, text);
    if (row == rows)
        put(job.folder, "test/other.test.js",
            "describe('other', () => {\n  require('os').seen.hasLoadedOther = true;\n});\n");
    trial_job_start(&job, job.folder);
    edits.flag = trial_job_plan(&job, "flag", edit_is_deletion, NULL);
    edits.advance = trial_job_plan(&job, "advance", edit_is_deletion, NULL);
    edits.fill = trial_job_plan(&job, "fill", edit_is_deletion, NULL);
    edits.overwrite = trial_job_plan(&job, "scale", zeroes_unit, NULL);
    trial_job_build(&job);
}

static int open_job(void **state) {
    (void)state;
    start_job(row->script, "test/all.test.js", format(test_arena(), "%s%s", row->head, tests));
    return 0;
}

static int close_job(void **state) {
    (void)state;
    trial_job_close(&job);
    return 0;
}

static Outcome run_as(Trial trial, const char *name) {
    trial.probe = trial_job_probe(&job, name);
    trial.step_limit = STEP_LIMIT;
    trial.output_limit = STEP_LIMIT;
    trial.seconds = patient_seconds;
    return trial_job_run(&job, trial, false);
}

static Outcome run(const char *name, TrialSettings settings) {
    return run_as((Trial){.settings = settings, .covers = settings.count == 0}, name);
}

static void assert_passes(const char *name, TrialSettings settings) {
    Outcome outcome = run(name, settings);
    if (!outcome_succeeded(&outcome))
        fail_msg("%s fails: %.*s", name, STR_ARG(outcome.output));
}

static long count_seen(const char *pointer) {
    return strtol(darn_field(darn_json(run("reports", (TrialSettings){0}).output), pointer), NULL,
                  10);
}

static void a_stuck_loop_ends_before_its_limit(void **state) {
    (void)state;
    Outcome stuck = run("counts", edits.advance);
    assert_int_equal(stuck.ending, ENDING_TIMEOUT);
    assert_true(stuck.steps < STEP_LIMIT / 2);
    assert_passes("counts", edits.flag);
}

static void a_constant_gets_its_value_back(void **state) {
    (void)state;
    assert_int_equal(run("scales", edits.overwrite).code, 1);
    assert_passes("scales", (TrialSettings){0});
}

static void sleeps_are_skipped_with_the_clocks(void **state) {
    (void)state;
    assert_passes("sleeps", edits.flag);
    assert_passes("sleeps", (TrialSettings){0});
}

static void a_server_that_never_answers_is_not_waited_for(void **state) {
    (void)state;
    assert_int_equal(run("serves", edits.flag).ending, ENDING_TIMEOUT);
    assert_passes("serves", (TrialSettings){0});
}

static void a_costly_set_up_is_kept_where_that_changes_nothing(void **state) {
    (void)state;
    long before = count_seen("/setUps");
    for (size_t i = 0; i < TRIALS; i++)
        assert_passes("reads", edits.flag);
    assert_int_equal(run("reads", edits.fill).code, 1);
    assert_in_range(count_seen("/setUps") - before, 2, TRIALS / 2);
    assert_int_equal(count_seen("/setUps"), count_seen("/tearDowns"));
    for (size_t i = 0; i < TRIALS / 3; i++)
        assert_passes("consumes", edits.flag);
}

static void no_other_file_is_loaded(void **state) {
    (void)state;
    assert_false(str_contains(run("reports", (TrialSettings){0}).output, STR("hasLoadedOther")));
}

static void mocha_loads_all_files_when_tests_need_that(void **state) {
    put_package(*state, "mocha");
    put(*state, "lib.js", "exports.isAdult = (age) => age > 18;\n");
    put(*state, "test/a.js",
        "describe('a', () => {\n  require('assert').holds = "
        "require('assert').ok;\n});\n");
    put(*state, "test/b.js",
        LOADS "it('17', () => assert.holds(!lib.isAdult(17)));\n"
              "it('18', () => assert.holds(lib.isAdult(18)));\n");
    Ran ran = darn(*state, "fix", "--json", "--first", "--jobs", "1");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static bool fresh_says(const char *name, const char *text) {
    return str_contains(run_as((Trial){.covers = true, .is_fresh = true}, name).output,
                        str_of(text));
}

static void jest_keeps_a_sandbox_only_while_it_is_clean(void **state) {
    (void)state;
    row = &rows[1];
    start_job(row->script, "test/all.test.js",
              LOADS "let own = 0;\nMath.loads = (Math.loads || 0) + 1;\n"
                    "it('tells', () => { throw new Error(`${++own} ${Math.loads}`); });\n"
                    "it('soils', () => { global.soiled = true; });\n");
    assert_true(fresh_says("tells", "1 1"));
    assert_true(fresh_says("tells", "1 2"));
    assert_true(fresh_says("soils", ""));
    assert_true(fresh_says("tells", "1 1"));
    close_job(NULL);
}

static void assert_script_stays_warm(const char *ending, bool stays_warm) {
    row = NULL;
    start_job("node test/run.js", "test/run.js",
              format(test_arena(),
                     LOADS "const os = require('os');\nos.runs = (os.runs ?? 0) + 1;\n"
                           "console.log(`run ${os.runs}`);\n%s\nassert(lib.isEdited());\n",
                     ending));
    assert_passes("run.js", edits.flag);
    Outcome second = run("run.js", (TrialSettings){0});
    assert_false(outcome_succeeded(&second));
    assert_int_equal(str_contains(second.output, STR("run 2")), stays_warm);
    close_job(NULL);
}

static void a_script_with_no_report_stays_warm_if_it_does_the_same(void **state) {
    (void)state;
    assert_script_stays_warm("", true);
    assert_script_stays_warm("if (os.runs > 1) console.log('again');", false);
    assert_script_stays_warm("require('child_process').execSync('true');", false);
}

int main(void) {
    const struct CMUnitTest shared[] = {
        cmocka_unit_test(a_stuck_loop_ends_before_its_limit),
        cmocka_unit_test(a_constant_gets_its_value_back),
        cmocka_unit_test(sleeps_are_skipped_with_the_clocks),
        cmocka_unit_test(a_server_that_never_answers_is_not_waited_for),
        cmocka_unit_test(a_costly_set_up_is_kept_where_that_changes_nothing),
        cmocka_unit_test(no_other_file_is_loaded),
    };
    const struct CMUnitTest others[] = {
        test_in_folder(mocha_loads_all_files_when_tests_need_that),
        cmocka_unit_test(jest_keeps_a_sandbox_only_while_it_is_clean),
        cmocka_unit_test(a_script_with_no_report_stays_warm_if_it_does_the_same),
    };
    int failures = 0;
    for (row = rows; row < rows + COUNT_OF(rows); row++)
        failures += cmocka_run_group_tests_name(row->script, shared, open_job, close_job);
    return failures + cmocka_run_group_tests(others, NULL, NULL) > 0;
}
