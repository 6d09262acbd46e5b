// JavaScript projects whose tests do not simply import the sources: they load a build, start
// through a wrapper, or lie in another package.
#include "os/file.h"
#include "support/darn.h"

#include <unistd.h>

static const char typed_ages[] =
    "export function isAdult(age: number): boolean {\n  return age > 18;\n}\n";
static const char ages[] = "exports.isAdult = (age) => {\n  return age > 18;\n};\n";

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

// A test of the module `ages` for any runner. `head` may define `it`.
static void put_test(const char *folder, const char *path, const char *head, const char *module) {
    put(folder, path,
        format(test_arena(),
               "%s\nconst assert = require('node:assert');\nconst { isAdult } = require('%s');\n"
               "it('knows adults', () => assert(isAdult(18) && isAdult(19) && !isAdult(17)));\n",
               head, module));
}

static void put_link(const char *folder, const char *path, const char *target) {
    const char *link = path_join(test_arena(), folder, path);
    assert_ok(folder_make(test_arena(), path_folder(test_arena(), link)));
    assert_int_equal(symlink(target, link), 0);
}

// The patch is to `file`, and was found without a plain run for each candidate.
static Ran assert_repair(const char *folder, const char *file) {
    const char *before = project_contents(folder);
    Ran ran =
        darn(folder, "fix", "--json", "--jobs", "2", "--top", "1", "--first", "--budget", "300");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"),
                    format(test_arena(), "+++ b/%s", file));
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
    assert_in_range(strtol(darn_field(ran.json, "/stats/builds"), NULL, 10), 1, 6);
    assert_string_equal(project_contents(folder), before);
    return ran;
}

static void edits_the_source_of_what_pretest_builds(void **state) {
    project_link_modules(*state);
    put(*state, "package.json",
        "{\"main\": \"dist/ages.js\", \"scripts\": {\"pretest\": \"npm run build\", \"test\": "
        "\"jest\", \"build\": \"rm -rf dist && tsc\"}}");
    put(*state, "tsconfig.json",
        "{\"compilerOptions\": {\"outDir\": \"dist\", \"lib\": [\"es5\"], \"types\": [],"
        " \"skipLibCheck\": true, \"noEmitOnError\": true}, \"include\": [\"src\"]}");
    put(*state, "src/ages.ts", typed_ages);
    put(*state, "dist/stale.test.js", "throw new Error('the build removes this');\n");
    put_test(*state, "test/ages.test.js", "", "..");
    assert_field(assert_repair(*state, "src/ages.ts").json, "/baseline/total", "1");
}

static void builds_the_linked_package_that_another_tests(void **state) {
    put(*state, "package.json",
        "{\"workspaces\": [\"packages/*\"], \"scripts\": {\"test\": \"npm test -w checks\"}}");
    put(*state, "packages/ages/package.json",
        "{\"name\": \"ages\", \"exports\": \"./lib/ages.js\", \"scripts\": {\"build\": \"esbuild "
        "src/ages.ts --bundle --minify --format=cjs --outdir=lib && missing-tool\"}}");
    put(*state, "packages/ages/src/ages.ts", typed_ages);
    put(*state, "packages/checks/package.json",
        "{\"name\": \"checks\", \"scripts\": {\"test\": \"node --test\"}}");
    put_test(*state, "packages/checks/ages.test.js", "const { it } = require('node:test');",
             "ages");
    put_link(*state, "node_modules/ages", "../packages/ages");
    put_link(*state, "node_modules/.bin/esbuild",
             DARN_SOURCE_DIR "/tests/node/node_modules/.bin/esbuild");
    Ran ran = assert_repair(*state, "packages/ages/src/ages.ts");
    assert_contains(ran.output, "darn runs the script `build`");
    assert_contains(ran.output, "`missing-tool` of the build script fails");
    assert_repair(path_join(test_arena(), *state, "packages/checks"), "packages/ages/src/ages.ts");
}

static void a_build_that_fails_is_an_error(void **state) {
    put(*state, "package.json", "{\"scripts\": {\"test\": \"node build.js && node --test dist\"}}");
    put(*state, "src/ages.js", ages);
    put(*state, "build.js", "console.error('no compiler here'); process.exit(1);\n");
    Ran ran = darn(*state, "fix", "--json");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), "no compiler here");
}

static void scripts_get_the_variables_of_npm(void **state) {
    put(*state, "package.json",
        "{\"name\": \"ages\", \"version\": \"1.2.3\", \"config\": {\"files\": {\"unit\": \"a.js\"},"
        " \"odd\": \"$(it's)\"}, \"scripts\": {\"test\": \"npm run unit\", \"unit\":"
        " \"node --test $npm_package_config_files_unit\"}}");
    put(*state, "a.js",
        "const { env } = process;\nrequire('node:test')('has them', () => "
        "require('node:assert').deepEqual(\n  [env.npm_package_version, "
        "env.npm_package_config_odd, "
        "env.npm_lifecycle_event, require(env.npm_package_json).name],\n"
        "  ['1.2.3', \"$(it's)\", 'unit', 'ages']));\n");
    Ran ran = darn(*state, "check", "--json");
    assert_field(ran.json, "/results/0/passed_tests", "[\"a.js > has them\"]");
}

static void finds_a_test_package_where_no_code_may_be_generated(void **state) {
    put(*state, "lib/ages.js", ages);
    put(*state, "tests/package.json",
        "{\"scripts\": {\"test\": \"node --disallow-code-generation-from-strings --test\"}}");
    put_test(*state, "tests/ages.test.js", "const { it } = require('node:test');", "../lib/ages");
    assert_repair(*state, "lib/ages.js");
    assert_repair(path_join(test_arena(), *state, "tests"), "lib/ages.js");
}

// As react-scripts does, it starts a second process, which calls Jest with its own configuration.
static void runs_jest_behind_a_wrapper(void **state) {
    put_link(*state, "node_modules/jest", DARN_SOURCE_DIR "/tests/node/node_modules/jest");
    assert_ok(file_write_program(test_arena(),
                                 path_join(test_arena(), *state, "node_modules/.bin/react-scripts"),
                                 STR("#!/bin/sh\nshift\nnode node_modules/run-jest.js \"$@\"\n")));
    put(*state, "node_modules/run-jest.js",
        "const config = JSON.stringify({ testMatch: ['**/*.check.js'], transform: {} });\n"
        "require('jest').run([...process.argv.slice(2), '--config', config]);\n");
    put(*state, "package.json", "{\"scripts\": {\"test\": \"react-scripts test\"}}");
    put(*state, "src/ages.js", ages);
    put_test(*state, "test/ages.check.js", "", "../src/ages");
    assert_field(assert_repair(*state, "src/ages.js").json, "/baseline/total", "1");
}

static void repairs_what_plain_scripts_assert(void **state) {
    put(*state, "package.json", "{\"scripts\": {\"test\": \"node --test\"}}");
    put(*state, "ages.js", ages);
    put_test(*state, "test/sync.js", "const it = (name, body) => body();", "../ages");
    put(*state, "test/late.mjs",
        "import ages from '../ages.js';\n"
        "setTimeout(() => process.exit(ages.isAdult(18) ? 0 : 1), 1);\n");
    put(*state, "test/status.js",
        "const { isAdult } = require('../ages');\n"
        "if (require.main === module) setTimeout(() => (process.exitCode = +isAdult(17)), 1);\n");
    Ran ran = darn(*state, "check", "--json");
    assert_field(ran.json, "/results/0/passed_tests", "[\"test/status.js\"]");
    assert_field(ran.json, "/results/0/failed_tests", "[\"test/late.mjs\",\"test/sync.js\"]");
    assert_repair(*state, "ages.js");
}

static void a_script_that_does_not_load_is_no_test(void **state) {
    put(*state, "package.json", "{\"scripts\": {\"test\": \"node --test\"}}");
    put(*state, "ages.js", ages);
    put(*state, "test.js", "require('not-installed');\n");
    Ran ran = darn(*state, "fix", "--json");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), "not-installed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(edits_the_source_of_what_pretest_builds),
        test_in_folder(builds_the_linked_package_that_another_tests),
        test_in_folder(a_build_that_fails_is_an_error),
        test_in_folder(scripts_get_the_variables_of_npm),
        test_in_folder(finds_a_test_package_where_no_code_may_be_generated),
        test_in_folder(runs_jest_behind_a_wrapper),
        test_in_folder(repairs_what_plain_scripts_assert),
        test_in_folder(a_script_that_does_not_load_is_no_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
