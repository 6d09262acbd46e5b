// Projects with a build system or a test command of their own. Each is the files of
// tests/projects/builds/common with its own laid over them, and holds the same slip.
#include "os/file.h"
#include "support/darn.h"
#include "support/stored.h"

#include <string.h>

typedef struct {
    const char *project;
    const char *runner;
    const char *failing; // the first test that fails
    const char *environment;
} Row;

static const Row rows[] = {
    {"make_static", "make", "run_tests"},
    {"make_static", "make", "run_tests", "DARN_WORKSPACE=copy"},
    {"make_shared", "make", "run_tests"},
    {"cmake", "CTest", "bounds"},
    {"meson", "Meson", "bounds"},
    {"cmocka", "make", "run_tests > takes_ends"},
    {"unity", "make", "run_tests > takes_ends"},
    {"tap", "make", "run_tests"},
    {"script", "make", "make test"},
    {"header", "make", "run_tests"},
    {"included", "make", "run_tests"},
    {"generated", "make", "run_tests"},
    {"early_exit", "make", "run_tests"},
    {"autotools", "test command", "bounds"},
    {"check", "make", "run_tests > takes_ends"},
    {"criterion", "make", "run_tests > span::takes_ends"},
    {"utest", "make", "run_tests > span.takes_ends"},
    {"gtest", "make", "run_tests > span.takes_ends"},
    {"catch2", "make", "run_tests > takes <ends>, both"},
};

static const char *folder;

static int set_up(void **state) {
    (void)state;
    folder = folder_new(test_arena());
    return setenv("DARN_CACHE", path_join(test_arena(), folder, "cache"), 1);
}

static int tear_down(void **state) {
    (void)state;
    folder_remove(folder);
    return 0;
}

static const char *lay_out(const char *name) {
    const char *project = project_copy("builds/common", folder, "project");
    const char *own = format(test_arena(), "%s/tests/projects/builds/%s/.", DARN_SOURCE_DIR, name);
    assert_status(launch((Launch){project, WORDS("cp", "-R", own, ".")}), 0);
    return project;
}

static void assert_repaired_quickly(Ran fix) {
    assert_status(fix, 0);
    assert_non_null(strstr(darn_field(fix.json, "/patches/0/diff"), "value <= high"));
    assert_field(fix.json, "/notes", "[]");
    assert_in_range(strtol(darn_field(fix.json, "/stats/builds"), NULL, 10), 3, 4);
}

static void is_repaired(void **state) {
    const Row *row = *state;
    const char *project = lay_out(row->project);
    const char *before = project_contents(project);
    Ran fix =
        launch((Launch){project, WORDS(DARN_BINARY, "fix", "--json", "--no-vetting", "--top", "1"),
                        row->environment});
    assert_repaired_quickly(fix);
    assert_field(fix.json, "/baseline/runner", row->runner);
    assert_field(fix.json, "/baseline/failing/0", row->failing);
    assert_string_equal(project_contents(project), before);
}

static void any_command_works_for_scripts(void **state) {
    (void)state;
    assert_repaired_quickly(darn(project_copy("builds/node_command", folder, "node"), "fix",
                                 "--no-vetting", "--json", "--top", "1", "--test-command",
                                 "node test.js"));
    assert_repaired_quickly(darn(project_copy("builds/python_command", folder, "python"), "fix",
                                 "--no-vetting", "--json", "--top", "1", "--test-command",
                                 "python3 test_span.py"));
}

static void a_framework_gives_coverage_for_each_test(void **state) {
    (void)state;
    static const char *const frameworks[] = {"cmocka", "unity", "check", "criterion",
                                             "utest",  "gtest", "catch2"};
    for (size_t i = 0; i < COUNT_OF(frameworks); i++) {
        const char *project = lay_out(frameworks[i]);
        Ran locate = darn(project, "locate", "--json");
        assert_status(locate, 0);
        assert_int_equal(json_object_array_length(json_object_object_get(locate.json, "lines")), 1);
        assert_field(locate.json, "/lines/0/line", "4");
        assert_field(locate.json, "/lines/0/passing", "1");
        folder_remove(project);
    }
}

static void the_cache_follows_the_sources(void **state) {
    (void)state;
    const char *project = lay_out("make_static");
    const char *makefile = folder_get(test_arena(), project, "Makefile");
    assert_status(darn(project, "check"), 1);
    assert_int_equal(stored_entries(store_of_user(test_arena()), "build"), 1);
    assert_repaired_quickly(
        darn(project, "fix", "--json", "--no-vetting", "--top", "1", "--apply"));
    // Only its content, not its age, can tell that the file has changed.
    assert_status(launch((Launch){project, WORDS("touch", "-d", "2001-01-01", "src/span.c")}), 0);
    assert_status(darn(project, "check"), 0);
    folder_put(test_arena(), project, "Makefile",
               format(test_arena(), "%sCFLAGS += -Dspan_width=broken(\n", makefile));
    assert_status(darn(project, "check"), 3);
}

static void a_helper_script_with_tests_does_not_mislead(void **state) {
    (void)state;
    const char *project = lay_out("make_static");
    folder_put(test_arena(), project, "tools/test_release.py", "def test_nothing():\n    pass\n");
    assert_field(darn(project, "doctor", "--json").json, "/runner", "make");
}

static void a_built_tree_is_built_again(void **state) {
    (void)state;
    const char *project = lay_out("generated");
    assert_status(launch((Launch){project, WORDS("make")}), 0);
    assert_repaired_quickly(darn(project, "fix", "--json", "--no-vetting", "--top", "1"));
}

static void sanitizers_show_a_silent_overrun(void **state) {
    (void)state;
    const char *project = project_copy("builds/overrun", folder, "project");
    assert_status(darn(project, "check"), 0);
    assert_field(darn(project, "locate", "--json", "--sanitize").json, "/lines/0/line", "4");
    Ran fix = darn(project, "fix", "--json", "--top", "1", "--sanitize");
    assert_status(fix, 0);
    assert_non_null(
        strstr(darn_field(fix.json, "/patches/0/diff"), "+    for (int i = 0; i < count; i++)"));
}

// A formula would read past the array unseen, and a worker that ignored leaks or the test's own
// options would see no failure.
static void the_builds_own_sanitizers_count(void **state) {
    (void)state;
    const char *project = project_copy("builds/overrun", folder, "project");
    folder_put(test_arena(), project, "Makefile",
               format(test_arena(),
                      "%sCFLAGS += -g -fsanitize=address,undefined\n"
                      "export UBSAN_OPTIONS = halt_on_error=1\n",
                      folder_get(test_arena(), project, "Makefile")));
    static const char *const slips[][2] = {
        {NULL, "+    for (int i = 0; i < count; i++)"},
        {"#include <stdlib.h>\nint largest(const int *values, int count) {\n"
         "    for (int i = 0; i < count; i++) {\n        void *room = malloc(8);\n"
         "        if (!room)\n            free(room);\n    }\n    return values[2];\n}\n",
         "room"},
        {"int largest(const int *values, int count) {\n    int top = 2147483647;\n"
         "    int below = top + count;\n    return values[2];\n}\n",
         "top"}};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        if (slips[i][0])
            folder_put(test_arena(), project, "src/sum.c", slips[i][0]);
        Ran fix = darn(project, "fix", "--json", "--top", "1", "--no-vetting");
        assert_status(fix, 0);
        assert_field(fix.json, "/notes", "[]");
        assert_non_null(strstr(darn_field(fix.json, "/patches/0/diff"), slips[i][1]));
    }
}

static void code_that_is_switched_off_is_left_alone(void **state) {
    (void)state;
    Ran fix = darn(lay_out("switched_off"), "fix", "--json");
    assert_status(fix, 1);
    assert_field(fix.json, "/patches", "[]");
}

static void a_failing_build_is_named(void **state) {
    (void)state;
    const char *project = lay_out("make_static");
    folder_put(test_arena(), project, "src/span.c", "int broken(void) { return }\n");
    Ran fix = darn(project, "fix", "--json");
    assert_status(fix, 3);
    assert_non_null(strstr(darn_field(fix.json, "/error/message"), "$ make"));
    assert_non_null(strstr(darn_field(fix.json, "/error/message"), "src/span.c:1:"));
}

static void a_project_without_tests_is_named(void **state) {
    (void)state;
    const char *project = lay_out("make_static");
    folder_put(test_arena(), project, "Makefile", "src/span.o:\n");
    Ran fix = darn(project, "fix", "--json");
    assert_status(fix, 3);
    assert_non_null(strstr(darn_field(fix.json, "/error/hint"), "--test-command"));
}

static void a_test_folder_is_no_test_target(void **state) {
    (void)state;
    const char *project = lay_out("make_static");
    folder_put(test_arena(), project, "Makefile", "src/span.o:\n");
    folder_put(test_arena(), project, "test/notes.txt", "");
    assert_status(darn(project, "check"), 3);
}

static void a_command_that_compiles_nothing_is_refused(void **state) {
    (void)state;
    Ran check = darn(lay_out("cmake"), "check", "--json", "--test-command", "true");
    assert_status(check, 3);
    assert_non_null(strstr(darn_field(check.json, "/error/hint"), "tests.build"));
}

// Every edit that passes this one test without the others makes the span hold too much.
static void other_tests_judge_a_patch_for_one(void **state) {
    (void)state;
    const char *project = lay_out("cmocka");
    folder_put(test_arena(), project, "src/span.c",
               "int span_holds(int low, int high, int value) {\n    return low <= value && value "
               "<= high;\n}\n"
               "int span_width(int low, int high) {\n    return high - low + 1;\n}\n");
    const char *tests = folder_get(test_arena(), project, "tests/cmocka_test.c");
    *(strstr(tests, "assert_true(span_holds(2, 4, 4") + strlen("assert_true(span_holds(2, 4, ")) =
        '5';
    folder_put(test_arena(), project, "tests/cmocka_test.c", tests);
    Ran fix = darn(project, "fix", "--json", "--top", "1", "--test", "takes_ends");
    assert_status(fix, 1);
    assert_non_null(strstr(darn_field(fix.json, "/notes/0"), "breaks run_tests > leaves_out"));
}

static void code_that_the_tests_do_not_run_is_reported(void **state) {
    (void)state;
    const char *project = lay_out("make_static");
    Ran fix = darn(project, "fix", "--json", "--test-command", "false");
    assert_status(fix, 3);
    assert_non_null(strstr(darn_field(fix.json, "/error/message"), "was seen to run"));
}

int main(void) {
    static const struct CMUnitTest others[] = {
        cmocka_unit_test(any_command_works_for_scripts),
        cmocka_unit_test(a_framework_gives_coverage_for_each_test),
        cmocka_unit_test(the_cache_follows_the_sources),
        cmocka_unit_test(a_helper_script_with_tests_does_not_mislead),
        cmocka_unit_test(a_built_tree_is_built_again),
        cmocka_unit_test(sanitizers_show_a_silent_overrun),
        cmocka_unit_test(the_builds_own_sanitizers_count),
        cmocka_unit_test(code_that_is_switched_off_is_left_alone),
        cmocka_unit_test(a_test_folder_is_no_test_target),
        cmocka_unit_test(a_command_that_compiles_nothing_is_refused),
        cmocka_unit_test(other_tests_judge_a_patch_for_one),
        cmocka_unit_test(a_failing_build_is_named),
        cmocka_unit_test(a_project_without_tests_is_named),
        cmocka_unit_test(code_that_the_tests_do_not_run_is_reported),
    };
    struct CMUnitTest tests[COUNT_OF(rows) + COUNT_OF(others)];
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        tests[i] = i < COUNT_OF(rows) ? (struct CMUnitTest){rows[i].project, is_repaired,
                                                            .initial_state = (void *)&rows[i]}
                                      : others[i - COUNT_OF(rows)];
        tests[i].setup_func = set_up;
        tests[i].teardown_func = tear_down;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
