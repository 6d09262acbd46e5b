// The general path: runners that have no worker, reports of any command, and the fallback from a
// worker that cannot start.
#include "os/file.h"
#include "support/darn.h"

#include <string.h>
#include <unistd.h>

#define FIX "fix", "--json", "--jobs", "1", "--top", "1", "--first", "--no-vetting"
#define LOAD "const { isAdult, double } = require('../ages.js');\n"
#define ASSERT "const assert = require('assert');\n"

static const char ages[] = "exports.isAdult = (age) => {\n  return age > 18;\n};\n"
                           "exports.double = (n) => {\n  return n * 2;\n};\n";

typedef struct {
    const char *title, *package, *script;
    const char *ages_test, *other_test;
    const char *passed, *failed, *skipped; // parts of the lists
    bool is_repaired;                      // also; the others differ only in a row of a table
} Row;

static const Row rows[] = {
    {"AVA", "ava", "xo && c8 ava 'test/*.js' && tsd",
     LOAD "const test = require('ava').default;\ntest.before(() => {});\n"
          "test('17', (t) => t.false(isAdult(17)));\ntest('18', (t) => t.true(isAdult(18)));\n"
          "test.skip('later', () => {});\n",
     LOAD "require('ava').default.failing('known', (t) => t.is(double(1), 3));\n", "ages \u203a 17",
     "[\"ages \u203a 18\"]", "later", true},
    {"tape", "tape", "nyc tape 'test/**/*.js' | tap-spec",
     LOAD "const test = require('tape');\n"
          "test('17', (t) => { t.notOk(isAdult(17)); t.end(); });\n"
          "test('18', (t) => { t.ok(isAdult(19)); t.ok(isAdult(18)); t.end(); });\n"
          "test('later', { skip: true }, (t) => t.end());\n",
     LOAD "require('tape')('doubles', (t) => { t.equal(double(2), 4); t.end(); });\n",
     "[\"17\",\"doubles\"]", "[\"18\"]", "later", true},
    {"tap", "tap", "tap test/ages.js",
     LOAD "const { test } = require('tap');\ntest('17', async (t) => t.notOk(isAdult(17)));\n"
          "test('18', async (t) => { t.ok(isAdult(19)); t.ok(isAdult(18)); });\n"
          "test('later', { todo: true });\n",
     "", "[\"test/ages.js > 17\"]", "[\"test/ages.js > 18\"]", "later"},
    {"Jasmine", "jasmine", "jasmine 'test/*.js'",
     LOAD "describe('ages', () => {\n  it('17', () => expect(isAdult(17)).toBe(false));\n"
          "  it('18', () => expect(isAdult(18)).toBe(true));\n  xit('later', () => {});\n});\n",
     LOAD "it('doubles', () => expect(double(2)).toBe(4));\n", "[\"ages > 17\",\"doubles\"]",
     "[\"ages > 18\"]", "ages > later", true},
    {"uvu", "uvu", "uvu test",
     LOAD ASSERT "const test = require('uvu').suite('ages');\n"
                 "test('17', () => assert(!isAdult(17)));\ntest('18', () => assert(isAdult(18)));\n"
                 "test.run();\n",
     LOAD ASSERT "const { test } = require('uvu');\n"
                 "test('doubles', () => assert(double(2) === 4));\ntest.run();\n",
     "[\"ages > 17\",\"doubles\"]", "[\"ages > 18\"]", "[]", true},
};

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void put_package(const char *folder, const char *script, const char *package) {
    put(folder, "package.json",
        format(test_arena(),
               "{\"scripts\": {\"test\": \"%s\"}, \"devDependencies\": {\"%s\": \"*\"}}", script,
               package));
    put(folder, "ages.js", ages);
}

static void link_harnesses(const char *folder) {
    assert_int_equal(
        symlink(release_paths(PINNED_HARNESSES), path_join(test_arena(), folder, "node_modules")),
        0);
}

static void assert_tests(Ran ran, const char *passed, const char *failed) {
    assert_status(ran, strcmp(failed, "[]") != 0);
    assert_field(ran.json, "/results/0/failed_tests", failed);
    assert_contains(darn_field(ran.json, "/results/0/passed_tests"), passed);
}

static void assert_repaired(Ran ran, const char *runner) {
    assert_status(ran, 0);
    assert_field(ran.json, "/baseline/runner", runner);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

static void is_judged_and_repaired(void **state) {
    const Row *row = *state;
    const char *folder = folder_new(test_arena());
    put_package(folder, row->script, row->package);
    put(folder, "test/ages.js", row->ages_test);
    put(folder, "test/other.js", row->other_test);
    link_harnesses(folder);
    Ran check = darn(folder, "check", "--json");
    assert_tests(check, row->passed, row->failed);
    assert_contains(darn_field(check.json, "/results/0/skipped_tests"), row->skipped);
    if (row->is_repaired)
        assert_repaired(darn(folder, FIX, "--budget", "400"), row->title);
    folder_remove(folder);
}

static void tests_of_one_file_have_their_own_coverage(void **state) {
    put(*state, "ages.js", ages);
    put(*state, "package.json",
        "{\"scripts\": {\"pretest\": \"eslint .\", \"test\": \"npm run only\", \"only\": \"node "
        "test/index.js\"}, \"devDependencies\": {\"tape\": \"*\"}}");
    put(*state, "test/index.js",
        format(test_arena(), "{%s}\n{%s}", rows[1].other_test, rows[1].ages_test));
    link_harnesses(*state);
    Ran ran = darn(*state, "locate", "--json");
    assert_contains(ran.output, "return age > 18");
    assert_null(strstr(ran.output, "return n * 2"));
    assert_contains(ran.output, "`eslint .`");
}

// tape ends at an exception, so the later tests are not listed.
static void tests_after_a_crash_still_judge_a_patch(void **state) {
    put_package(*state, "tape test/ages.js", "tape");
    const char *tests = LOAD "const test = require('tape');\n"
                             "test('doubles', (t) => { t.equal(double(2), 4); t.end(); });\n"
                             "test('18', (t) => { if (!isAdult(18)) throw new Error('a minor');\n"
                             "  t.pass(); t.end(); });\n"
                             "test('hidden', (t) => { t.notOk(isAdult(17)); t.end(); });\n";
    put(*state, "test/ages.js", tests);
    link_harnesses(*state);
    Ran check = darn(*state, "check", "--json");
    assert_tests(check, "[\"doubles\"]", "[\"18\"]");
    assert_contains(check.output, "a minor");
    assert_contains(check.output, "ends early");
    assert_repaired(darn(*state, FIX), "tape");
    put(*state, "test/ages.js",
        format(test_arena(), "%stest('red', (t) => { t.fail(); t.end(); });\n", tests));
    assert_status(darn(*state, FIX, "--budget", "2"), 1);
}

static void a_later_test_may_have_the_title_of_a_listed_one(void **state) {
    put_package(*state, "tape test/*.js", "tape");
    put(*state, "test/ages.js",
        LOAD "const test = require('tape');\ntest('works', async (t) => t.ok(isAdult(30)));\n"
             "test('18', (t) => { if (!isAdult(18)) throw new Error('a minor');\n"
             "  t.pass(); t.end(); });\n");
    put(*state, "test/other.js", "require('tape')('works', async (t) => t.fail());\n");
    link_harnesses(*state);
    assert_status(darn(*state, FIX, "--budget", "4"), 1);
}

static Ran check_script(const char *folder, const char *script) {
    put(folder, "run.sh", script);
    return darn(folder, "check", "--json", "--test-command", "sh run.sh");
}

static void the_exit_status_has_the_last_word(void **state) {
    put(*state, "ages.js", ages);
    assert_tests(check_script(*state, "printf '1..2\\nok 1 a\\nnot ok 2 b\\n'; exit 1"), "[\"a\"]",
                 "[\"b\"]");
    assert_tests(check_script(*state, "printf '1..1\\nok 1 a\\n'; exit 1"), "[\"a\"]",
                 "[\"sh run.sh\"]");
    assert_tests(check_script(*state, "printf '1..2\\nok 1 a\\nBail out!\\n'; exit 1"), "[\"a\"]",
                 "[\"sh run.sh\"]");
    Ran unheeded = check_script(*state, "printf '1..1\\nnot ok 1 a\\n'");
    assert_tests(unheeded, "[\"sh run.sh\"]", "[]");
    assert_contains(unheeded.output, "exits with status 0");
    assert_tests(check_script(*state, "echo 'not ok, says the log'"), "[\"sh run.sh\"]", "[]");
}

static void a_junit_file_is_read_only_when_it_is_new(void **state) {
    put(*state, "ages.js", ages);
    put(*state, "old.xml", "<testsuite><testcase name='stale'><failure/></testcase></testsuite>");
    put(*state, "test/ages.js",
        LOAD ASSERT
        "const { test } = require('node:test');\n"
        "test('17', () => assert(!isAdult(17)));\ntest('18', () => assert(isAdult(18)));\n");
    assert_tests(check_script(*state, "node --test-reporter=junit test/ages.js >report.xml"),
                 "[\"17\"]", "[\"18\"]");
    assert_repaired(darn(*state, FIX, "--test-command", "sh run.sh"), "test command");
}

static void an_unknown_runner_is_one_test(void **state) {
    put_package(*state, "eslint . && node test/run.js", "eslint");
    put(*state, "test/run.js", LOAD ASSERT "assert(!isAdult(17));\nassert(isAdult(18));\n");
    Ran ran = darn(*state, FIX);
    assert_repaired(ran, "npm test");
    assert_contains(ran.output, "`node test/run.js` counts as one test");
}

static void steps_that_judge_each_other_stay_together(void **state) {
    put(*state, "test/print.js", LOAD "console.log(isAdult(17), isAdult(18));\n");
    put(*state, "expected", "false true\n");
    put_package(*state, "node test/print.js | diff - expected", "none");
    assert_tests(darn(*state, "check", "--json"), "[]",
                 "[\"node test/print.js | diff - expected\"]");
    put_package(*state, "node test/print.js >got && diff got expected", "none");
    assert_tests(darn(*state, "check", "--json"), "print.js", "[\"diff got expected\"]");
}

static void tests_of_a_build_repair_its_sources(void **state) {
    put(*state, "package.json",
        "{\"scripts\": {\"test\": \"node build.js && tape test/ages.js\"}}");
    put(*state, "src/ages.js", ages);
    put(*state, "build.js", "require('fs').cpSync('src', 'dist', { recursive: true });\n");
    put(*state, "test/ages.js",
        "const { isAdult } = require('../dist/ages.js');\nconst test = require('tape');\n"
        "test('17', async (t) => t.notOk(isAdult(17)));\n"
        "test('18', async (t) => t.ok(isAdult(18)));\n");
    link_harnesses(*state);
    Ran ran = darn(*state, FIX);
    assert_repaired(ran, "tape");
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "src/ages.js");
}

static void an_endless_loop_fails_its_own_test(void **state) {
    put_package(*state, "tape test/ages.js", "tape");
    put(*state, "darn.yml", "version: 1\ntimeout: 1\n");
    put(*state, "ages.js",
        "exports.years = (age) => {\n  let years = 0;\n"
        "  for (let at = age; at < 18; at--) years++;\n  return years;\n};\n");
    put(*state, "test/ages.js",
        "const { years } = require('../ages.js');\nconst test = require('tape');\n"
        "test('18', async (t) => t.equal(years(18), 0));\n"
        "test('15', async (t) => t.equal(years(15), 3));\n");
    link_harnesses(*state);
    Ran ran = darn(*state, FIX);
    assert_status(ran, 0);
    assert_field(ran.json, "/baseline/failing", "[\"15\"]");
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "at++");
}

static void assert_refused(const char *folder, const char *cause) {
    Ran ran = darn(folder, "check", "--json");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), cause);
}

static void a_command_that_does_not_run_gives_its_cause(void **state) {
    put_package(*state, "absent-runner test", "tape");
    assert_refused(*state, "absent-runner");
    put_package(*state, "tape test/ages.js", "tape");
    link_harnesses(*state);
    put(*state, "test/ages.js", "require('absent-package');\n");
    assert_refused(*state, "absent-package");
    put(*state, "test/ages.js", "))) (((\n");
    assert_refused(*state, "SyntaxError");
    put_package(*state, "echo 'Error: no test specified' && exit 1", "none");
    assert_refused(*state, "how to run them");
}

// A Mocha whose files have all moved: only its command is where it was.
static void a_changed_runner_runs_by_its_own_command(void **state) {
    put_package(*state, "mocha", "mocha");
    put(*state, "node_modules/mocha/package.json", "{\"version\": \"99.0.0\"}");
    assert_ok(file_write_program(
        test_arena(), path_join(test_arena(), *state, "node_modules/.bin/mocha"),
        STR("#!/bin/sh\nexec " DARN_SOURCE_DIR "/tests/node/node_modules/.bin/mocha \"$@\"\n")));
    put(*state, "test/ages.js",
        LOAD ASSERT
        "it('17', () => assert(!isAdult(17)));\nit('18', () => assert(isAdult(18)));\n");
    Ran ran = darn(*state, FIX);
    assert_repaired(ran, "Mocha");
    assert_field(ran.json, "/baseline/total", "2");
    assert_contains(ran.output, "the project's own command");
    put(*state, "test/ages.js", "require('absent-package');\n");
    assert_refused(*state, "absent-package");
}

// Like Babel's hook, it compiles all that lies outside node_modules, and knows no newer syntax.
static void put_compiler_hook(const char *folder) {
    put(folder, "hook.js",
        "const load = require.extensions['.js'];\n"
        "require.extensions['.js'] = (module, path) => {\n"
        "  if (path.includes('/node_modules/')) return load(module, path);\n"
        "  const text = require('fs').readFileSync(path, 'utf8');\n"
        "  if (text.includes('await ')) throw new SyntaxError(path);\n"
        "  module._compile(text.replace(/ is not /g, ' !== '), path);\n"
        "};\n");
}

static void a_compilers_hook_leaves_the_worker_alone(void **state) {
    put_package(*state, "nyc --require ./hook.js mocha", "mocha");
    put_compiler_hook(*state);
    assert_int_equal(symlink(DARN_SOURCE_DIR "/tests/node/node_modules",
                             path_join(test_arena(), *state, "node_modules")),
                     0);
    put(*state, "test/ages.js",
        LOAD ASSERT "it('17', () => assert(isAdult(17) is not true));\n"
                    "it('18', () => assert(isAdult(18)));\n");
    Ran ran = darn(*state, FIX);
    assert_repaired(ran, "Mocha");
    assert_null(strstr(ran.output, "the project's own command"));
}

static void a_harness_gets_the_modules_that_nyc_preloads(void **state) {
    put_package(*state, "nyc --require ./hook.js tape test/ages.js", "tape");
    put_compiler_hook(*state);
    link_harnesses(*state);
    put(*state, "test/ages.js",
        LOAD "const test = require('tape');\n"
             "test('17', (t) => { t.ok(isAdult(17) is not true); t.end(); });\n"
             "test('18', (t) => { t.ok(isAdult(18)); t.end(); });\n");
    assert_repaired(darn(*state, FIX), "tape");
}

// This project refuses every plug-in that it does not know.
static void pytest_runs_by_its_own_command(void **state) {
    put(*state, "ages.py", "def is_adult(age):\n    return age > 18\n");
    put(*state, "conftest.py", "import sys\nassert 'darn_pytest' not in sys.modules\n");
    put(*state, "test_ages.py",
        "from ages import is_adult\ndef test_17():\n    assert not is_adult(17)\n"
        "def test_18():\n    assert is_adult(18)\n");
    Ran ran = darn(*state, FIX, "--test-command", "/usr/bin/python3 -m pytest");
    assert_repaired(ran, "pytest");
    assert_field(ran.json, "/baseline/total", "2");
    assert_contains(ran.output, "the project's own command");
}

static void a_file_that_loads_only_by_hand_is_run_so(void **state) {
    put(*state, "ages.py", "def is_adult(age):\n    return age > 18\n");
    put(*state, "test_ages.py",
        "import sys, unittest, ages\nassert 'darn_journal' not in sys.modules\n"
        "class T(unittest.TestCase):\n    def test_18(self):\n"
        "        assert ages.is_adult(18) and not ages.is_adult(17)\n");
    Ran ran = darn(*state, FIX, "--test-command", "/usr/bin/python3 -m unittest");
    assert_repaired(ran, "unittest");
    assert_contains(ran.output, "the project's own command");
}

int main(void) {
    enum { OTHERS = 15 };
    struct CMUnitTest tests[OTHERS + COUNT_OF(rows)] = {
        test_in_folder(tests_of_one_file_have_their_own_coverage),
        test_in_folder(tests_after_a_crash_still_judge_a_patch),
        test_in_folder(a_later_test_may_have_the_title_of_a_listed_one),
        test_in_folder(the_exit_status_has_the_last_word),
        test_in_folder(a_junit_file_is_read_only_when_it_is_new),
        test_in_folder(an_unknown_runner_is_one_test),
        test_in_folder(a_compilers_hook_leaves_the_worker_alone),
        test_in_folder(a_harness_gets_the_modules_that_nyc_preloads),
        test_in_folder(steps_that_judge_each_other_stay_together),
        test_in_folder(tests_of_a_build_repair_its_sources),
        test_in_folder(an_endless_loop_fails_its_own_test),
        test_in_folder(a_command_that_does_not_run_gives_its_cause),
        test_in_folder(a_changed_runner_runs_by_its_own_command),
        test_in_folder(pytest_runs_by_its_own_command),
        test_in_folder(a_file_that_loads_only_by_hand_is_run_so),
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[OTHERS + i] = (struct CMUnitTest){rows[i].title, is_judged_and_repaired,
                                                .initial_state = (void *)&rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
