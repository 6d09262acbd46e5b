// What only current releases of Node and TypeScript have, or no longer have.
#include "support/darn.h"

#include <string.h>

#define FIX "fix", "--json", "--jobs", "1", "--top", "1", "--first"

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void assert_fixed(Ran ran) {
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

// A note would tell of a test that the worker judges otherwise than Node does, or of rebuilds.
static void the_worker_has_the_members_of_node_test(void **state) {
    const char *root = project_copy("node/node_test_api", *state, "copy");
    Ran ran = darn(root, FIX);
    assert_fixed(ran);
    assert_field(ran.json, "/baseline/failing", "[\"test/api.test.js > ages > 18\"]");
    assert_field(ran.json, "/baseline/total", "10");
    assert_field(ran.json, "/notes", "[]");
}

static void an_expected_failure_that_passes_gets_no_patch(void **state) {
    put(*state, "package.json", "{\"scripts\": {\"test\": \"node --test\"}}");
    put(*state, "ages.js", "exports.isAdult = (age) => {\n  return age >= 18;\n};\n");
    put(*state, "a.test.js",
        "const { isAdult } = require('./ages.js');\n"
        "require('node:test').expectFailure('18', (t) => t.assert.ok(isAdult(18)));\n");
    Ran ran = darn(*state, FIX, "--budget", "20");
    assert_field(ran.json, "/patches", "[]");
    assert_contains(ran.output, "18 passes, but is marked as expected to fail");
}

static void put_subject(const char *folder, const char *source) {
    put(folder, "darn.yml", "subject: {function: 'src/age.ts:isAdult'}\ncases: cases\n");
    put(folder, "src/age.ts", source);
    put(folder, "cases/1.in", "[18]");
    put(folder, "cases/1.out", "true\n");
    put(folder, "cases/2.in", "[17]");
    put(folder, "cases/2.out", "false\n");
}

static void typescript_compiles_a_subject_whatever_its_configuration_emits(void **state) {
    project_link_modules(*state);
    put(*state, "package.json", "{\"type\": \"module\"}");
    put(*state, "tsconfig.json",
        "{\"compilerOptions\": {\"module\": \"nodenext\", \"moduleResolution\": \"nodenext\",\n"
        "  \"lib\": [\"es2022\"], \"noEmit\": true, \"composite\": true, \"outDir\": \"dist\",\n"
        "  \"allowImportingTsExtensions\": true}, \"include\": [\"src\"]}\n");
    put(*state, "src/kinds.ts", "export type Age = number;\nexport enum Kind { Child, Adult }\n");
    put_subject(*state, "import { Age, Kind } from './kinds.ts';\n"
                        "export function isAdult(age: Age): boolean {\n"
                        "  return (age > 18 ? Kind.Adult : Kind.Child) === Kind.Adult;\n}\n");
    assert_fixed(darn(*state, FIX));
    put(*state, "src/kinds.ts", "export type Age = number;\nexport enum Kind {{\n");
    Ran ran = darn(*state, "check", "--json");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), "(line 2)");
}

static void node_strips_types_and_leaves_enums_to_a_compiler(void **state) {
    put_subject(*state, "export function isAdult(age: number) {\n  return age > 18;\n}\n");
    assert_fixed(darn(*state, FIX));
    put_subject(*state, "enum Kind { Child }\nexport const isAdult = () => Kind.Child;\n");
    Ran ran = darn(*state, "check", "--json");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/message"), "enum");
    assert_contains(darn_field(ran.json, "/error/hint"), "npm install --save-dev typescript");
}

static void obsolete_snapshots_fail_their_file_as_in_vitest(void **state) {
    project_link_modules(*state);
    put(*state, "package.json", "{\"scripts\": {\"test\": \"CI=1 vitest --globals\"}}");
    put(*state, "ages.js", "export function isAdult(age) {\n  return age > 18;\n}\n");
    put(*state, "a.test.js",
        "import { isAdult } from './ages.js';\n"
        "test('18', () => { expect(isAdult(18)).toBe(true); expect(1).toMatchSnapshot(); });\n"
        "test('others', () => expect([17, 19].map(isAdult)).toEqual([false, true]));\n");
    put(*state, "__snapshots__/a.test.js.snap", "exports[`18 1`] = `1`;\n");
    assert_field(darn(*state, "check", "--json").json, "/results/0/failed_tests",
                 "[\"a.test.js > 18\"]");
    put(*state, "__snapshots__/a.test.js.snap",
        "exports[`18 1`] = `1`;\nexports[`gone 1`] = `2`;\n");
    Ran ran = darn(*state, FIX, "--budget", "40");
    assert_field(ran.json, "/baseline/failing",
                 "[\"a.test.js > 18\",\"a.test.js > obsolete snapshots\"]");
    assert_field(ran.json, "/status", "partial");
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(the_worker_has_the_members_of_node_test),
        test_in_folder(an_expected_failure_that_passes_gets_no_patch),
        test_in_folder(typescript_compiles_a_subject_whatever_its_configuration_emits),
        test_in_folder(obsolete_snapshots_fail_their_file_as_in_vitest),
        test_in_folder(node_strips_types_and_leaves_enums_to_a_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
