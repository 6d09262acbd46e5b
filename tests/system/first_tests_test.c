// The tests that are likely to fail run ahead of a long suite. Whatever made darn choose them, only
// the whole suite decides the result.
#include "os/file.h"
#include "run/test_choice.h"
#include "support/repository.h"

#include <string.h>

#define SYSTEM_PATH release_paths("PATH=" SYSTEM_PROGRAMS)
#define WITHOUT_ENVIRONMENT "env", "-u", "VIRTUAL_ENV", "-u", "CONDA_PREFIX"
#define run_in(folder, cue, ...)                                                                   \
    launch((Launch){folder, WORDS(WITHOUT_ENVIRONMENT, __VA_ARGS__), SYSTEM_PATH, cue})
#define FIX DARN_BINARY, "fix", "--json", "--no-vetting"

static const char ages[] = "def is_adult(age):\n    return age > 18\n";
static const char adult_test[] =
    "from ages import is_adult\n\ndef test_adult():\n"
    "    assert [is_adult(a) for a in (17, 18, 40)] == [False, True, True]\n";
static const char last_failed[] = ".pytest_cache/v/cache/lastfailed";

static const char library[] = "function isAdult(age) {\n  return age <<>= 18|>> 18>>;\n}\n"
                              "exports.mayVote = (age) => isAdult(age);\n"
                              "exports.area = function (width, height) {\n"
                              "  return width * height;\n};\n";
static const char voting_test[] =
    "it('votes', () => assert.deepEqual([17, 18, 40].map(lib.mayVote), [false, true, true]));\n";

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

// With that much test code, darn expects a long suite, and need not wait to see that it is one.
static void put_bulk(const char *folder, const char *path, const char *comment) {
    Buffer text = {.arena = test_arena()};
    while (text.size < 140 << 10)
        buffer_format(&text, "%s %0200d\n", comment, 0);
    put(folder, path, buffer_str(&text).data);
}

static void put_mocha_tests(const char *folder, const char *path, const char *tests) {
    put(folder, "package.json", "{\"scripts\": {\"test\": \"mocha\"}}\n");
    put(folder, ".gitignore", "node_modules\n");
    put(folder, path,
        format(test_arena(),
               "const assert = require('assert');\nconst lib = require('../lib');\n%s", tests));
}

static void assert_in_order(const char *text, Strings parts) {
    const char *rest = text;
    array_each (part, &parts) {
        const char *found = strstr(rest, *part);
        if (!found)
            fail_msg("`%s` is missing or out of order in:\n%s", *part, text);
        rest = found ? found : rest;
    }
}

static void assert_only_provisional(Ran fix, const char *change) {
    assert_field(fix.json, "/status", "unfixed");
    assert_field(fix.json, "/patches", "[]");
    assert_field(fix.json, "/baseline", "null");
    assert_field(fix.json, "/cut_short", "true");
    assert_contains(darn_field(fix.json, "/provisional/diff"), change);
    assert_contains(darn_field(fix.json, "/notes"), "It is not listed");
    assert_contains(darn_field(fix.json, "/notes"), "The whole suite did not end");
}

static void pytests_record_leads_to_a_patch_before_the_suite_ends(void **state) {
    put(*state, "ages.py", ages);
    put(*state, "tests/test_a_slow.py", "import time\n\ndef test_slow():\n    time.sleep(900)\n");
    put(*state, "tests/test_ages.py", adult_test);
    put(*state, "conftest.py", "");
    assert_status(run_in(*state, NULL, "python3", "-m", "pytest", "tests/test_ages.py"), 1);
    Ran fix = run_in(*state, "provisional", FIX, "--apply", "--jobs", "1");
    assert_only_provisional(fix, "age >= 18");
    assert_field(fix.json, "/first_tests/failing", "[\"tests/test_ages.py::test_adult\"]");
    assert_field(fix.json, "/provisional/tests_passed", "1");
    assert_string_equal(folder_get(test_arena(), *state, "ages.py"), ages);
}

static void a_wrong_record_changes_no_verdict(void **state) {
    put(*state, "ages.py", "LIMITS = {}\n\ndef limit():\n    return LIMITS.get('age', 17)\n");
    put(*state, "tests/test_a.py", "import ages\n\ndef test_set():\n    ages.LIMITS['age'] = 18\n");
    put(*state, "tests/test_b.py",
        "import ages\n\ndef test_get():\n    assert ages.limit() == 18\n");
    put(*state, "conftest.py", "");
    put_bulk(*state, "tests/bulk.py", "#");
    put(*state, last_failed,
        "{\"tests/test_gone.py::test_x\": true, \"\": 1, \"tests/test_b.py::test_get\": true}");
    Ran fix = run_in(*state, NULL, FIX, "--jobs", "1");
    assert_status(fix, 0);
    assert_in_order(fix.errors, WORDS("test_get", "provisional", "none failing", "dropped"));
    assert_field(fix.json, "/status", "passing");
    assert_field(fix.json, "/patches", "[]");
    assert_field(fix.json, "/provisional", "null");
    assert_field(fix.json, "/stats/first_patch_seconds", "null");
    assert_contains(darn_field(fix.json, "/notes"), "test_get failed when only some tests ran");

    put(*state, last_failed, "{\"tests/test_b.py::te");
    fix = run_in(*state, NULL, FIX, "--jobs", "1");
    assert_field(fix.json, "/status", "passing");
    assert_field(fix.json, "/stats/executions", "2");
}

static void a_slip_is_mended_before_the_other_tests_run(void **state) {
    put_mocha_tests(*state, "test/voting.js", voting_test);
    put_mocha_tests(*state, "test/area.js",
                    "it('area', () => assert.equal(lib.area(3, 4), 12));\n");
    put_bulk(*state, "test/bulk.js", "//");
    project_link_modules(*state);
    repository_change(*state, WORDS("lib.js", library));
    Ran fix = darn(*state, "fix", "--json", "--no-vetting", "--jobs", "1");
    assert_status(fix, 0);
    assert_in_order(fix.errors,
                    WORDS("1 test ahead of the others", "provisional", "2 tests, 1 fail"));
    assert_null(strstr(strstr(fix.errors, "provisional") + 1, "provisional"));
    assert_contains(darn_field(fix.json, "/patches/0/diff"), "age >= 18");
    assert_field(fix.json, "/first_tests", "null");
    Ran parallel = darn(*state, "fix", "--json", "--no-vetting", "--jobs", "3");
    assert_field(parallel.json, "/patches/0", darn_field(fix.json, "/patches/0"));
    assert_field(parallel.json, "/baseline", darn_field(fix.json, "/baseline"));
}

// The likeliest patch for the added test is `age >= 18`.
static void the_whole_suite_refutes_a_patch_and_adds_its_failures(void **state) {
    put(*state, "lib.js",
        "exports.isOver = function (age) {\n  return age > 18;\n};\n"
        "exports.mayVote = function (age) {\n  return exports.isOver(age);\n};\n"
        "exports.area = function (width, height) {\n  return width + height;\n};\n");
    put_mocha_tests(*state, "test/old.js",
                    "it('over', () => assert(!lib.isOver(18)));\n"
                    "it('area', () => assert.equal(lib.area(3, 4) + lib.area(5, 7), 47));\n");
    put_bulk(*state, "test/bulk.js", "//");
    project_link_modules(*state);
    repository_commit(*state);
    put_mocha_tests(*state, "test/voting.js", voting_test);
    Ran fix = darn(*state, "fix", "--json", "--first", "--jobs", "1");
    assert_status(fix, 0);
    assert_in_order(fix.errors, WORDS("provisional", "3 tests, 2 failing", "dropped",
                                      "it breaks test/old.js > over", "provisional"));
    assert_field(fix.json, "/patches/0/fixes",
                 "[\"test/old.js > area\",\"test/voting.js > votes\"]");
    project_apply(*state, darn_field(fix.json, "/patches/0/diff"));
    assert_status(darn(*state, "check"), 0);
}

static void a_second_run_starts_from_the_first(void **state) {
    const char *root = path_join(test_arena(), *state, "project");
    const char *cache = format(test_arena(), "DARN_CACHE=%s/cache", (const char *)*state);
    folder_put_version(test_arena(), root, "lib.js", library, true);
    put_mocha_tests(root, "test/voting.js", voting_test);
    put_mocha_tests(root, "test/wait.js", "it('waits', (done) => { setTimeout(done, 450); });\n");
    project_link_modules(root);
    Ran cold = launch((Launch){root, WORDS(FIX, "--jobs", "1"), cache});
    Ran again = launch((Launch){root, WORDS(FIX, "--jobs", "1"), cache});
    assert_status(again, 0);
    // The likeliest lines come with the first search.
    assert_in_order(again.errors,
                    WORDS("1 test ahead", "provisional", "2 tests", "return age > 18"));
    assert_field(again.json, "/patches", darn_field(cold.json, "/patches"));

    put_mocha_tests(root, "test/voting.js", "it('votes', () => assert(!lib.mayVote(18)));\n");
    Ran healthy = launch((Launch){root, WORDS(FIX, "--jobs", "1"), cache});
    assert_field(healthy.json, "/status", "passing");
    assert_null(strstr(healthy.errors, "provisional"));
}

// The signal comes while the whole suite runs for the patch, which only then waits. With --test
// there is no early search.
static void a_patch_is_provisional_once_the_tests_that_reach_it_pass(void **state) {
    folder_put_version(test_arena(), *state, "lib.js", library, true);
    put_mocha_tests(*state, "test/a.js", voting_test);
    put_mocha_tests(*state, "test/b.js",
                    "it('waits', (done) => {\n"
                    "  const text = require('fs').readFileSync('lib.js', 'utf8');\n"
                    "  setTimeout(done, text.includes('age >= 18;') ? 900000 : 750);\n"
                    "}).timeout(0);\n");
    project_link_modules(*state);
    Ran fix = launch((Launch){*state, WORDS(FIX, "--test", ".js"), .cue = "provisional"});
    assert_field(fix.json, "/baseline/total", "2");
    assert_field(fix.json, "/patches", "[]");
    assert_field(fix.json, "/provisional/tests_passed", "1");
}

static void a_suite_beyond_the_budget_is_searched_from_its_first_failure(void **state) {
    folder_put_version(test_arena(), *state, "lib.js", library, true);
    put_mocha_tests(*state, "test/a.js", voting_test);
    put_mocha_tests(
        *state, "test/b.js",
        "for (let i = 0; i < 999; i++) it('w' + i, (done) => { setTimeout(done, 99); });\n");
    project_link_modules(*state);
    Ran fix = darn(*state, "fix", "--json", "--apply", "--jobs", "1", "--budget", "10");
    assert_status(fix, 1);
    assert_only_provisional(fix, "age >= 18");
    assert_field(fix.json, "/applied", "null");
    assert_field(fix.json, "/suspicious/0/text", "return age > 18;");
}

static void put_c_project(const char *folder) {
    put(folder, "ages.c", "int is_adult(int age) {\n    return age > 18;\n}\n");
    put(folder, "tests/test_ages.c",
        "int is_adult(int);\nint main(void) { return is_adult(17) || !is_adult(18) || "
        "!is_adult(40); }\n");
}

static void ctests_record_leads_to_a_patch_before_the_suite_ends(void **state) {
    put_c_project(*state);
    put(*state, "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.10)\nproject(ages C)\nenable_testing()\n"
        "add_executable(checks tests/test_ages.c ages.c)\n"
        "add_test(NAME slow COMMAND sleep 900)\nadd_test(NAME adults COMMAND checks)\n");
    assert_status(run_in(*state, NULL, "sh", "-c",
                         "cmake -S . -B build && cd build && make && ! ctest -R adults"),
                  0);
    Ran fix = run_in(*state, "provisional", FIX);
    assert_only_provisional(fix, "age >= 18");
    assert_field(fix.json, "/first_tests/failing", "[\"adults\"]");
}

// `make test` fails too, and only a plain run judges it. The other program waits for the patch.
static void a_patch_is_provisional_before_the_whole_command_has_run(void **state) {
    put_c_project(*state);
    put(*state, "tests/test_other.c",
        "#include <stdlib.h>\nint main(void) {\n"
        "    return system(\"grep -q 'age >= 18;' ages.c && sleep 900 || sleep 0.5\");\n}\n");
    put(*state, "Makefile",
        "test: test_other test_ages\n\t./test_other\n\t./test_ages\n"
        "test_%: tests/test_%.c ages.c\n\t$(CC) $^ -o $@\n");
    Ran fix = run_in(*state, "provisional", FIX, "--jobs", "1", "--test", "test");
    assert_field(fix.json, "/baseline/total", "3");
    assert_field(fix.json, "/provisional/tests_passed", "1");
}

// The runner's record, as the patterns that it leads to.
static const char *failed_last(const char *root) {
    Arena *arena = test_arena();
    Config config;
    Target target;
    assert_ok(config_load(arena, &(Flags){.folder = root}, &config));
    assert_ok(target_detect(arena, &config, &target));
    TestNames tests = target.runner->chooser->failed_last(arena, &target);
    Strings patterns = {0};
    array_each (test, &tests)
        array_push(arena, &patterns,
                   str_terminated(arena, str_before(str_of(target.runner->chooser->pattern_for(
                                                        arena, &target, *test)),
                                                    "\x1f")));
    return strings_join(arena, patterns, ", ");
}

static void mesons_record_is_read(void **state) {
    put_c_project(*state);
    put(*state, "meson.build",
        "project('ages')\ntest('good', find_program('true'), suite: 'a')\n"
        "test('bad', find_program('false'), suite: 'b')\n");
    assert_status(run_in(*state, NULL, "sh", "-c", "meson setup out && ! meson test -C out"), 0);
    assert_string_equal(failed_last(*state), "bad");
}

// The runner writes into node_modules, so that is a folder of the test's own.
static void run_by_hand(const char *folder, const char *package, const char *command) {
    const char *modules = release_paths(PINNED_MODULES);
    put(folder, "lib.js", "exports.one = 1;\n");
    put(folder, "good.test.js", "test('good', () => {});\n");
    put(folder, "bad.test.js", "test('bad', () => expect(1).toBe(2));\n");
    put(folder, "package.json",
        format(test_arena(), "{\"scripts\": {\"test\": \"%s\"}}\n", package));
    const char *script = "mkdir node_modules .tmp && ln -s \"$0\"/* node_modules && "
                         "export TMPDIR=\"$PWD/.tmp\" && ! node $1";
    assert_status(launch((Launch){folder, WORDS("sh", "-c", script, modules, command)}), 0);
}

static void jests_record_is_read(void **state) {
    run_by_hand(*state, "jest", "node_modules/jest/bin/jest.js -i --env=node");
    const char *usual = getenv("TMPDIR") ? format(test_arena(), "%s", getenv("TMPDIR")) : "/tmp";
    setenv("TMPDIR", path_join(test_arena(), *state, ".tmp"), 1);
    const char *failed = failed_last(*state);
    setenv("TMPDIR", usual, 1);
    assert_string_equal(failed, "bad.test.js");
}

static void vitests_record_is_read(void **state) {
    run_by_hand(*state, "vitest", "node_modules/vitest/vitest.mjs run --globals --no-isolate");
    assert_string_equal(failed_last(*state), "bad.test.js");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(pytests_record_leads_to_a_patch_before_the_suite_ends),
        test_in_folder(a_wrong_record_changes_no_verdict),
        test_in_folder(a_slip_is_mended_before_the_other_tests_run),
        test_in_folder(the_whole_suite_refutes_a_patch_and_adds_its_failures),
        test_in_folder(a_second_run_starts_from_the_first),
        test_in_folder(a_patch_is_provisional_once_the_tests_that_reach_it_pass),
        test_in_folder(a_suite_beyond_the_budget_is_searched_from_its_first_failure),
        test_in_folder(ctests_record_leads_to_a_patch_before_the_suite_ends),
        test_in_folder(a_patch_is_provisional_before_the_whole_command_has_run),
        test_in_folder(mesons_record_is_read),
        test_in_folder(jests_record_is_read),
        test_in_folder(vitests_record_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
