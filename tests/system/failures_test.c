// Several failures in one suite: unrelated, unrepairable, flaky, or spoilt by a candidate.
#include "engine/run.h"
#include "repair/search/search.h"
#include "support/darn.h"

#include <string.h>

static const char library[] = "function isAdult(age) {\n  return age > 18;\n}\n"
                              "function area(width, height) {\n  return width + height;\n}\n"
                              "module.exports = { isAdult, area };\n";
static const char adult_test[] =
    "it('adult', () => assert.deepEqual([17, 18, 40].map(lib.isAdult), [false, true, true]));\n";
static const char area_test[] =
    "it('area', () => assert.deepEqual([lib.area(3, 4), lib.area(5, 7)], [12, 35]));\n";

static const char *folder;

static int set_up(void **state) {
    (void)state;
    folder = folder_new(test_arena());
    folder_put(test_arena(), folder, "package.json", "{\"scripts\": {\"test\": \"mocha\"}}\n");
    folder_put(test_arena(), folder, "lib.js", library);
    project_link_modules(folder);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static void write_tests(const char *first, const char *second) {
    folder_put(test_arena(), folder, "test/lib.js",
               format(test_arena(),
                      "const assert = require('assert');\nconst lib = require('../lib');\n%s%s",
                      first, second));
}

static void assert_mends(Ran fix, const char *text) {
    assert_non_null(strstr(darn_field(fix.json, "/patches/0/diff"), text));
}

static void unrelated_failures_share_one_patch(void **state) {
    (void)state;
    write_tests(adult_test, area_test);
    Ran fix = darn(folder, "fix", "--json", "--no-vetting", "--top", "1");
    assert_status(fix, 0);
    assert_mends(fix, "+  return age >= 18;");
    assert_mends(fix, "+  return width * height;");
}

static void an_unrepairable_test_blocks_no_other(void **state) {
    (void)state;
    write_tests("it('hopeless', () => assert.equal(lib.isAdult(1), 'never'));\n", adult_test);
    Ran fix = darn(folder, "fix", "--json", "lib.js");
    assert_status(fix, 1);
    assert_field(fix.json, "/status", "partial");
    assert_mends(fix, "+  return age >= 18;");
    assert_field(fix.json, "/patches/0/still_failing", "[\"test/lib.js > hopeless\"]");
}

static const char shop[] =
    "exports.isAdult = function (age) {\n  return age > 18;\n};\n"
    "exports.token = function () {\n"
    "  if (!process.env.SHOP_TOKEN) throw new Error('SHOP_TOKEN is not set');\n"
    "  return 'ok';\n};\n"
    "exports.banner = function (name) {\n"
    "  const text = name;\n  return text;\n};\n";
static const char token_tests[] =
    "for (const n of [1, 2, 3]) it(`token ${n}`, () => assert.equal(lib.token(), 'ok'));\n"
    "it('tool', () => require('child_process').execFileSync('no-such-tool'));\n"
    "it('package', () => require('no-such-package'));\n";
static const char banner_tests[] =
    "for (const n of 'abc') it(`banner ${n}`, () => assert.equal(lib.banner(n).length, 81));\n";

// The patch and its evidence are those that the one test would get alone.
static Ran assert_unaffected_by(const char *others) {
    folder_put(test_arena(), folder, "lib.js", shop);
    write_tests("", adult_test);
    Ran alone = darn(folder, "fix", "--json");
    write_tests(others, adult_test);
    Ran fix = darn(folder, "fix", "--json");
    assert_status(fix, 1);
    assert_field(fix.json, "/status", "partial");
    assert_field(fix.json, "/cut_short", "false");
    assert_field(fix.json, "/patches/0/diff", darn_field(alone.json, "/patches/0/diff"));
    assert_field(fix.json, "/patches/0/fixes", "[\"test/lib.js > adult\"]");
    assert_string_not_equal(darn_field(fix.json, "/patches/0/evidence/label"), "weak");
    assert_field(fix.json, "/suspicious/0/text", "return age > 18;");
    assert_contains(fix.errors, "provisional");
    return fix;
}

static void what_the_machine_lacks_is_named_and_not_repaired(void **state) {
    (void)state;
    Ran fix = assert_unaffected_by(token_tests);
    const char *notes = darn_field(fix.json, "/notes");
    assert_contains(notes,
                    "token 1, like 2 more, fails because the environment variable SHOP_TOKEN");
    assert_contains(notes, "tool fails because the program no-such-tool is missing");
    assert_contains(notes, "package fails because the package no-such-package is missing");
    assert_field(darn(folder, "locate", "--json").json, "/lines/0/text", "return age > 18;");
}

static void hiding_a_missing_variable_is_weak(void **state) {
    (void)state;
    folder_put(test_arena(), folder, "lib.js", shop);
    write_tests("it('token', () => assert.equal(lib.token(), 'ok'));\n", "");
    Ran fix = darn(folder, "fix", "--json", "--top", "1");
    assert_contains(darn_field(fix.json, "/patches/0/evidence/reason"), "SHOP_TOKEN is missing");
}

static void old_red_tests_draw_nothing_away(void **state) {
    (void)state;
    Ran fix = assert_unaffected_by(banner_tests);
    assert_field(fix.json, "/suspicious/1/test", "test/lib.js > banner a");
    Ran serial = darn(folder, "fix", "--json", "--jobs", "1");
    assert_field(serial.json, "/patches", darn_field(fix.json, "/patches"));
    assert_field(serial.json, "/stats/candidates", darn_field(fix.json, "/stats/candidates"));
}

static void a_test_that_reaches_no_code_may_still_need_a_constant(void **state) {
    (void)state;
    folder_put(test_arena(), folder, "lib.js",
               "exports.days = 6;\nexports.isAdult = function (age) {\n  return age > 18;\n};\n");
    write_tests("it('days', () => assert.equal(lib.days, 7));\n", adult_test);
    Ran fix = darn(folder, "fix", "--json", "--first");
    assert_status(fix, 0);
    assert_mends(fix, "+exports.days = 7;");
}

// The likeliest patch for the named test is `age >= 18`.
static void a_test_that_a_patch_breaks_joins_the_search(void **state) {
    (void)state;
    folder_put(test_arena(), folder, "lib.js",
               "exports.isOver = function (age) {\n  return age > 18;\n};\n"
               "exports.mayVote = function (age) {\n  const years = age;\n"
               "  return exports.isOver(years);\n};\n");
    write_tests("it('votes', () => assert.deepEqual([17, 18].map(lib.mayVote), [false, true]));\n",
                "it('over', () => assert(!lib.isOver(18)));\nit('red', () => assert.fail());\n");
    Ran fix = darn(folder, "fix", "--json", "--first", "--test", "votes");
    assert_status(fix, 0);
    assert_contains(darn_field(fix.json, "/notes"), "test/lib.js > over joined the search");
    project_apply(folder, darn_field(fix.json, "/patches/0/diff"));
    assert_field(darn(folder, "check", "--json").json, "/results/0/passed_tests",
                 "[\"test/lib.js > votes\",\"test/lib.js > over\"]");
}

// The tests run a copy of the function's text, in which nothing that instruments it is in scope.
static void code_that_fails_once_instrumented_is_rebuilt(void **state) {
    (void)state;
    folder_put(test_arena(), folder, "lib.js", "exports.isAdult = (age) => age > 18;\n");
    write_tests("lib.isAdult = require('vm').runInNewContext(`${lib.isAdult}`);\n"
                "it('old', () => assert(lib.isAdult(40)));\n",
                adult_test);
    Ran fix = darn(folder, "fix", "--json", "--first");
    assert_status(fix, 0);
    assert_mends(fix, "age >= 18");
    assert_contains(darn_field(fix.json, "/notes"), "test/lib.js > old fails only then");
}

// It fails on every other run, counted in a file, so a fresh start does not steady it.
static void a_flaky_test_is_set_aside(void **state) {
    (void)state;
    write_tests("it('flaky', () => {\n"
                "  const fs = require('fs');\n"
                "  lib.area(1, 1);\n"
                "  if (fs.existsSync('turn')) return fs.unlinkSync('turn');\n"
                "  fs.writeFileSync('turn', '');\n"
                "  assert.fail();\n"
                "});\n",
                adult_test);
    Ran fix = darn(folder, "fix", "--json", "--no-vetting", "--top", "1");
    assert_status(fix, 0);
    assert_field(fix.json, "/patches/0/still_failing", "[]");
    assert_mends(fix, "+  return age >= 18;");
    assert_field(
        fix.json, "/notes/0",
        "test/lib.js > flaky is flaky: it both passes and fails on the same code, so it was "
        "set aside.");
}

static void a_cache_does_not_hide_the_edit(void **state) {
    (void)state;
    folder_put(test_arena(), folder, "lib.js",
               "const known = new Map();\n"
               "exports.isAdult = (age) => {\n"
               "  if (!known.has(age)) known.set(age, age > 18);\n"
               "  return known.get(age);\n"
               "};\n");
    write_tests(adult_test, "");
    Ran fix = darn(folder, "fix", "--json", "--top", "1");
    assert_status(fix, 0);
    assert_mends(fix, "age >= 18");
}

static void a_qunit_test_outside_any_suite_survives_a_reload(void **state) {
    (void)state;
    folder_put(test_arena(), folder, ".mocharc.json", "{\"ui\": \"qunit\"}\n");
    folder_put(test_arena(), folder, "lib.js", "exports.isAdult = 18 > 18;\n");
    write_tests("test('adult', () => assert(lib.isAdult));\n",
                "suite('later');\ntest('other', () => {});\n");
    Ran fix = darn(folder, "fix", "--json", "--top", "1");
    assert_status(fix, 0);
    assert_mends(fix, "18 >= 18");
}

static void only_edits_that_set_a_global_start_afresh(void **state) {
    (void)state;
    Arena *arena = test_arena();
    folder_put(arena, folder, "lib.js",
               "let limit = 18;\n"
               "exports.setLimit = (age) => { limit = age; };\n"
               "exports.isAdult = (age) => {\n"
               "  let years = 0;\n"
               "  years = age;\n"
               "  return years > limit;\n"
               "};\n");
    write_tests(adult_test, "it('old', () => assert(lib.isAdult(19) && !lib.isAdult(17)));\n");
    Config config;
    assert_ok(config_load(arena, &(Flags){.folder = folder}, &config));
    EngineRequest request = {&config, .jobs = 1, .started = clock_now()};
    assert_ok(stop_open(arena, &request.stop));
    EngineRun engine;
    assert_ok(engine_run_start(arena, &request, &engine));
    SearchContext context = engine_run_search_context(&engine);
    Round round;
    assert_ok(
        round_open(&context, &(RoundPlan){search_root(&context), .depth = DEPTH_DEEP}, &round));
    assert_ok(scheduler_decide(&round.scheduler, arena, round.candidates, 0));
    assert_true(round.scheduler.batch.is_fresh_for_globals);
    assert_int_equal(round.scheduler.leaks, 0);
    round_close(&context, &round);
    engine_run_close(&engine);
    stop_close(request.stop);
}

static void a_name_in_braces_is_a_hint(void **state) {
    (void)state;
    write_tests("it('fits {area}', () => assert(lib.isAdult(lib.area(4, 5))));\n", "");
    Ran locate = darn(folder, "locate", "--json");
    assert_status(locate, 0);
    assert_field(locate.json, "/lines/0/text", "return width + height;");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(unrelated_failures_share_one_patch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_unrepairable_test_blocks_no_other, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_the_machine_lacks_is_named_and_not_repaired, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(hiding_a_missing_variable_is_weak, set_up, tear_down),
        cmocka_unit_test_setup_teardown(old_red_tests_draw_nothing_away, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_test_that_reaches_no_code_may_still_need_a_constant,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_test_that_a_patch_breaks_joins_the_search, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(code_that_fails_once_instrumented_is_rebuilt, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_flaky_test_is_set_aside, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_cache_does_not_hide_the_edit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_qunit_test_outside_any_suite_survives_a_reload, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(only_edits_that_set_a_global_start_afresh, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_name_in_braces_is_a_hint, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
