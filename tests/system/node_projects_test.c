// The shapes that JavaScript projects take, beyond what runners_test.c asks of every runner.
#include "oracle/session.h"
#include "os/file.h"
#include "support/darn.h"

static const char *copy_project(const char *folder, const char *name) {
    const char *root = project_copy(path_join(test_arena(), "node", name), folder, "copy");
    project_link_modules(root);
    return root;
}

static void assert_repair(const char *root, const char *tests, const char *repaired) {
    Ran ran = darn(root, "fix", "--json", "--jobs", "1", "--top", "1");
    assert_status(ran, 0);
    assert_field(ran.json, "/baseline/total", tests);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), repaired);
}

static void repairs_an_es_module_as_it_loads(void **state) {
    assert_repair(copy_project(*state, "esm_import_time"), "1", "24 * 60");
}

static void repairs_typescript_with_jsx(void **state) {
    assert_repair(copy_project(*state, "jsx"), "3", "age >= 18");
}

static void repairs_a_file_that_holds_its_tests(void **state) {
    assert_repair(copy_project(*state, "same_file"), "1", "age >= 18");
}

static void repairs_a_workspace_with_two_runners(void **state) {
    assert_repair(copy_project(*state, "workspace"), "2", "age >= 18");
}

static void repairs_one_package_of_a_workspace(void **state) {
    const char *root = copy_project(*state, "workspace");
    assert_repair(path_join(test_arena(), root, "packages/ages"), "1", "age >= 18");
}

static void names_a_file_that_does_not_load(void **state) {
    const char *root = copy_project(*state, "same_file");
    folder_put(test_arena(), root, "src/broken.js", "throw new Error('no');\n");
    Ran ran = darn(root, "check", "--json", "--test-command", "npx mocha src");
    assert_status(ran, 1);
    assert_field(ran.json, "/results/0/failed_tests/0", "src/broken.js");
    assert_field(ran.json, "/results/0/failed_tests/1", "src/ages.js > knows adults {isAdult}");
}

static void takes_patterns_as_plain_text(void **state) {
    const char *root = copy_project(*state, "same_file");
    assert_status(darn(root, "check", "--test", "adults {is"), 1);
    Ran ran = darn(root, "check", "--json", "--test", "knows.*");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), "no tests that match");
}

static const char *objection_to(Session *session, const char *type, const char *expression) {
    Arena *arena = test_arena();
    const char *text = format(arena,
                              "\nexport const knownError: string = 1;\n"
                              "export function isAdult(age: number)%s { return %s; }\n",
                              type, expression);
    Build build = {0};
    array_push(arena, &build.files, (Source){"age.ts", str_of(text)});
    assert_ok(lane_build(session_lane(session, 0), arena, &build));
    const char *objection = NULL;
    assert_ok(session_object(session, session_lane(session, 0)->box, arena, &build, &objection));
    return objection;
}

static void objects_only_to_new_type_errors(void **state) {
    Arena *arena = test_arena();
    Config config;
    const char *root = copy_project(*state, "typed");
    folder_put(arena, root, "tsconfig.json",
               "{\"compilerOptions\": {\"strict\": true, \"types\": [], \"lib\": [\"es5\"]},\n"
               "  \"files\": [\"age.ts\", \"vote.ts\"]}\n");
    folder_put(arena, root, "vote.ts",
               "import { isAdult } from './age';\nexport const votes: boolean = isAdult(20);\n");
    assert_ok(config_load(arena, &(Flags){.folder = root}, &config));
    Stop *stop = NULL;
    assert_ok(stop_open(arena, &stop));
    Session *session;
    assert_ok(session_open(arena, &(SessionOptions){&config, 1, stop, .lanes = 1}, &session));
    assert_null(objection_to(session, ": boolean", "age >= 18"));
    const char *objection = objection_to(session, ": boolean", "age - 17");
    assert_non_null(objection);
    assert_contains(objection, "not assignable to type 'boolean'");
    // The error is then in another file.
    objection = objection_to(session, "", "age - 17");
    assert_non_null(objection);
    assert_contains(objection, "vote.ts(2,");
    session_close(session);
    stop_close(stop);
}

static void repairs_typescript_that_has_a_type_error(void **state) {
    assert_repair(copy_project(*state, "typed"), "1", "age >= 18");
}

static void names_a_configuration_that_stops_tsc(void **state) {
    const char *root = copy_project(*state, "typed");
    folder_put(test_arena(), root, "tsconfig.json",
               "{\"compilerOptions\": {\"types\": [\"gone\"],\n"
               "  \"lib\": [\"es5\"]}, \"files\": [\"age.ts\"]}\n");
    folder_put(test_arena(), root, "age.ts",
               "export function isAdult(age: number): boolean {\n  return age > 18;\n}\n");
    Ran ran = darn(root, "fix", "--json", "--jobs", "1", "--first");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/notes"), "tsc fails on tsconfig.json");
    assert_contains(darn_field(ran.json, "/notes"), "error TS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(repairs_an_es_module_as_it_loads),
        test_in_folder(repairs_typescript_with_jsx),
        test_in_folder(repairs_a_file_that_holds_its_tests),
        test_in_folder(repairs_a_workspace_with_two_runners),
        test_in_folder(repairs_one_package_of_a_workspace),
        test_in_folder(names_a_file_that_does_not_load),
        test_in_folder(takes_patterns_as_plain_text),
        test_in_folder(names_a_configuration_that_stops_tsc),
        test_in_folder(objects_only_to_new_type_errors),
        test_in_folder(repairs_typescript_that_has_a_type_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
