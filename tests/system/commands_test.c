// The commands, their JSON and their exit statuses, through the real binary.
#include "support/darn.h"

#include <signal.h>
#include <string.h>

static const char mending[] = "--- a/main.c\n+++ b/main.c\n@@ -7,3 +7,3 @@\n"
                              "         return 1;\n"
                              "-    if (age > 18)\n+    if (age >= 18)\n"
                              "         puts(\"adult\");\n";

static const char *copy_of(void **state, const char *name) {
    return project_copy(format(test_arena(), "c/%s", name), *state, name);
}

static double number_at(json_object *json, const char *pointer) {
    return strtod(darn_field(json, pointer), NULL);
}

static void fix_reports_patches_that_apply_and_pass(void **state) {
    const char *project = copy_of(state, "many_patches");
    Ran ran = darn(project, "fix", "--json");
    assert_status(ran, 0);
    assert_field(ran.json, "/schema", "1");
    assert_field(ran.json, "/status", "fixed");
    assert_field(ran.json, "/patches/0/fixes", "[\"2\"]");
    assert_field(ran.json, "/patches/0/still_failing", "[]");
    assert_field(ran.json, "/patches/0/changes_when", "a == b");
    assert_true(strlen(darn_field(ran.json, "/patches/0/summary")) > 0);
    assert_true(number_at(ran.json, "/stats/candidates") > 0);
    assert_true(number_at(ran.json, "/stats/executions") > number_at(ran.json, "/stats/builds"));
    assert_true(number_at(ran.json, "/stats/first_patch_seconds") > 0);
    json_object *patches = json_object_object_get(ran.json, "patches");
    assert_in_range(json_object_array_length(patches), 2, 3);
    for (size_t i = 0; i < json_object_array_length(patches); i++) {
        const char *diff = darn_field(json_object_array_get_idx(patches, i), "/diff");
        for (size_t other = 0; other < i; other++)
            assert_string_not_equal(diff,
                                    darn_field(json_object_array_get_idx(patches, other), "/diff"));
        const char *copy = project_copy("c/many_patches", *state, format(test_arena(), "%zu", i));
        project_apply(copy, diff);
        assert_status(darn(copy, "check"), 0);
    }
}

static void fix_needs_no_configuration(void **state) {
    const char *project = copy_of(state, "comparison");
    folder_remove(format(test_arena(), "%s/darn.yml", project));
    Ran ran = darn(*state, "fix", "-C", "comparison", "main.c", "--cases", "cases");
    assert_status(ran, 0);
    assert_contains(ran.output, "if (age > 18)");
    assert_contains(ran.errors, "provisional");
    const char *suspects = strstr(ran.errors, "\nsuspect main.c:");
    assert_non_null(suspects);
    assert_contains(suspects, "  if (age > 18)\n");
    assert_contains(suspects, "provisional");
    assert_null(strchr(ran.output, '\x1b'));
}

static void apply_writes_the_diff_and_nothing_else(void **state) {
    const char *project = copy_of(state, "many_patches");
    const char *twin = project_copy("c/many_patches", *state, "twin");
    Ran ran = darn(project, "fix", "--json", "--apply=2");
    assert_status(ran, 0);
    project_apply(twin, darn_field(ran.json, "/patches/1/diff"));
    assert_string_equal(project_contents(project), project_contents(twin));
    Ran again = darn(project, "fix", "--json");
    assert_status(again, 0);
    assert_field(again.json, "/status", "passing");
    assert_field(again.json, "/patches", "[]");
}

static void plain_rebuilds_for_each_candidate(void **state) {
    Ran ran = darn(copy_of(state, "comparison"), "fix", "--json", "--plain", "--top", "1");
    assert_status(ran, 0);
    assert_true(number_at(ran.json, "/stats/candidates") > 0);
    assert_true(number_at(ran.json, "/stats/builds") > number_at(ran.json, "/stats/candidates"));
}

static void jobs_change_no_patch(void **state) {
    const char *project = copy_of(state, "two_slips");
    Ran one = darn(project, "fix", "--json", "--jobs", "1");
    Ran two = darn(project, "fix", "--json", "--jobs", "2");
    assert_status(one, 0);
    assert_field(two.json, "/patches", darn_field(one.json, "/patches"));
    assert_field(two.json, "/stats/candidates", darn_field(one.json, "/stats/candidates"));
}

// Case 3 wants another output for the input of case 2, which passes.
static void a_partial_fix_says_what_still_fails(void **state) {
    Ran ran = darn(copy_of(state, "partly_mendable"), "fix", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/status", "partial");
    assert_field(ran.json, "/patches/0/fixes", "[\"1\"]");
    assert_field(ran.json, "/patches/0/still_failing", "[\"3\"]");
    assert_field(ran.json, "/stats/first_patch_seconds", "null");
}

static void with_no_patch_it_shows_where_to_look(void **state) {
    Ran ran = darn(copy_of(state, "unmendable"), "fix", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/status", "unfixed");
    assert_field(ran.json, "/patches", "[]");
    assert_field(ran.json, "/suspicious/0/file", "main.c");
    assert_field(ran.json, "/cut_short", "false");
}

static void the_budget_ends_a_search(void **state) {
    Ran ran = darn(copy_of(state, "slow"), "fix", "--json", "--plain", "--budget", "0.6");
    assert_status(ran, 1);
    assert_field(ran.json, "/status", "unfixed");
    assert_field(ran.json, "/cut_short", "true");
}

static void an_interrupted_run_prints_json_and_applies_nothing(void **state) {
    const char *project = copy_of(state, "slow");
    const char *before = project_contents(project);
    Ran ran =
        launch((Launch){project, WORDS(DARN_BINARY, "fix", "--json", "--apply"), .cue = "failing"});
    assert_status(ran, 128 + SIGINT);
    assert_field(ran.json, "/status", "unfixed");
    assert_field(ran.json, "/cut_short", "true");
    assert_string_equal(project_contents(project), before);
}

static void check_judges_the_tree(void **state) {
    Ran ran = darn(copy_of(state, "comparison"), "check", "--json");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/patch", "null");
    assert_field(ran.json, "/results/0/verdict", "fail");
    assert_field(ran.json, "/results/0/failed_tests", "[\"2\"]");
    assert_field(ran.json, "/results/0/violated_relations", "[]");
}

static void check_judges_each_patch_alone(void **state) {
    Arena *arena = test_arena();
    const char *project = copy_of(state, "comparison");
    const char *before = project_contents(project);
    const char *good = folder_put(arena, *state, "good.diff", mending);
    const char *broken = folder_put(arena, *state, "broken.diff",
                                    "--- a/main.c\n+++ b/main.c\n@@ -8 +8 @@\n"
                                    "-    if (age > 18)\n+    if (age >)\n");
    const char *stale = folder_put(arena, *state, "stale.diff",
                                   "--- a/main.c\n+++ b/main.c\n@@ -8 +8 @@\n-absent\n+present\n");
    assert_status(darn(project, "check", good), 0);
    assert_status(darn(project, "check", broken), 1);
    Ran ran = darn(project, "check", "--json", stale, broken, good);
    assert_status(ran, 2);
    assert_field(ran.json, "/results/0/verdict", "invalid");
    assert_field(ran.json, "/results/1/verdict", "invalid");
    assert_field(ran.json, "/results/2/verdict", "pass");
    assert_field(ran.json, "/results/2/patch", good);
    assert_string_equal(project_contents(project), before);
}

static void assert_most_suspicious(const char *project, const char *text) {
    Ran ran = darn(project, "locate", "--json");
    assert_status(ran, 0);
    assert_field(ran.json, "/lines/0/text", text);
    assert_field(ran.json, "/lines/0/failing", "1");
    assert_field(ran.json, "/lines/0/passing", "0");
    assert_true(number_at(ran.json, "/lines/0/score") > number_at(ran.json, "/lines/1/score"));
}

static void coverage_outlasts_a_crash(void **state) {
    assert_most_suspicious(copy_of(state, "crash"), "printf(\"%d\\n\", *none);");
}

static void coverage_outlasts_a_hang(void **state) {
    assert_most_suspicious(copy_of(state, "hang"), "n *= 1;");
}

static void doctor_says_what_it_found(void **state) {
    const char *project = copy_of(state, "several_files");
    Ran ran =
        launch((Launch){project, WORDS(DARN_BINARY, "doctor", "--json"), "DARN_WORKSPACE=copy"});
    assert_status(ran, 0);
    assert_field(ran.json, "/runner", "C program");
    assert_field(ran.json, "/editable", "[\"main.c\",\"lib/clamp.c\",\"lib/limits.h\"]");
    assert_field(ran.json, "/confinement/workspace", "copy");
    ran = launch((Launch){project, WORDS(DARN_BINARY, "doctor", "--json"), "CC=no-such-compiler"});
    assert_status(ran, 1);
    assert_contains(darn_field(ran.json, "/problem/message"), "no-such-compiler");
}

static void batch_gives_a_line_for_each_path(void **state) {
    static const char *const expected[][2] = {
        {"comparison", "fixed"}, {"absent", "error"}, {"ifdef", "fixed"}};
    copy_of(state, "comparison");
    copy_of(state, "ifdef");
    Ran ran =
        darn(*state, "batch", "--top", "1", "--budget", "60", "comparison", "absent", "ifdef");
    assert_status(ran, 1);
    Str rest = str_of(ran.output);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        Str line;
        assert_true(str_next(&rest, '\n', &line));
        assert_field(darn_json(line), "/path", expected[i][0]);
        assert_field(darn_json(line), "/status", expected[i][1]);
    }
    assert_str(rest, "");
    ran =
        darn(*state, "batch", "--top", "1", "--budget", "60", "--shard", "2/2", "absent", "ifdef");
    assert_status(ran, 0);
    assert_field(ran.json, "/path", "ifdef");
}

static void assert_refused(const char *project, int status, const char *message, const char *hint) {
    const char *before = project_contents(project);
    Ran ran = darn(project, "fix", "--json", "--apply");
    assert_status(ran, status);
    assert_field(ran.json, "/schema", "1");
    assert_contains(darn_field(ran.json, "/error/message"), message);
    assert_contains(darn_field(ran.json, "/error/hint"), hint);
    ran = darn(project, "fix");
    assert_status(ran, status);
    assert_string_equal(ran.output, "");
    assert_contains(ran.errors, message);
    assert_string_equal(project_contents(project), before);
}

static void a_misspelt_key_is_refused(void **state) {
    const char *project = copy_of(state, "comparison");
    folder_put(test_arena(), project, "darn.yml", "subject:\n  program: main.c\ncasse: cases\n");
    assert_refused(project, 2, "darn.yml:3: unknown key `casse`", "cases");
}

static void an_input_without_its_output_is_refused(void **state) {
    const char *project = copy_of(state, "comparison");
    folder_put(test_arena(), project, "cases/9.in", "9\n");
    assert_refused(project, 2, "9.in has no expected output", "9.out");
}

static void no_cases_is_refused(void **state) {
    const char *project = copy_of(state, "comparison");
    folder_remove(format(test_arena(), "%s/cases", project));
    folder_put(test_arena(), project, "cases/README", "");
    assert_refused(project, 3, "holds no cases", ".in");
}

static void source_that_does_not_compile_is_refused(void **state) {
    const char *project = copy_of(state, "comparison");
    folder_put(test_arena(), project, "main.c", "int main(void) {\n    return missing;\n}\n");
    assert_refused(project, 3, "main.c:2:", "first error");
}

// An argument chooses tests by a pattern, as in 'check_*'.
int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        test_in_folder(fix_reports_patches_that_apply_and_pass),
        test_in_folder(fix_needs_no_configuration),
        test_in_folder(apply_writes_the_diff_and_nothing_else),
        test_in_folder(plain_rebuilds_for_each_candidate),
        test_in_folder(jobs_change_no_patch),
        test_in_folder(a_partial_fix_says_what_still_fails),
        test_in_folder(with_no_patch_it_shows_where_to_look),
        test_in_folder(the_budget_ends_a_search),
        test_in_folder(an_interrupted_run_prints_json_and_applies_nothing),
        test_in_folder(check_judges_the_tree),
        test_in_folder(check_judges_each_patch_alone),
        test_in_folder(coverage_outlasts_a_crash),
        test_in_folder(coverage_outlasts_a_hang),
        test_in_folder(doctor_says_what_it_found),
        test_in_folder(batch_gives_a_line_for_each_path),
        test_in_folder(a_misspelt_key_is_refused),
        test_in_folder(an_input_without_its_output_is_refused),
        test_in_folder(no_cases_is_refused),
        test_in_folder(source_that_does_not_compile_is_refused),
    };
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
