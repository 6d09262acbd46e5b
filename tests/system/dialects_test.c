// Corners in which darn must judge a suite as its own runner does. The unedited project of each
// row gives `failing`, and where something fails, `darn fix` mends it.
#include "support/darn.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *failing;  // as JSON
    const char *files[8]; // paths and texts
    const char *test;     // for --test
} Row;

#define SCRIPT(command) "package.json", "{\"scripts\": {\"test\": \"" command "\"}}"
#define JS_SLIP "lib.js", "exports.add = (a, b) => a - b;\n"
#define JS_TEST(text)                                                                              \
    "test/a.test.js",                                                                              \
        "const assert = require('assert');\nconst { add } = require('../lib');\n"                  \
        "const sums = () => assert.deepEqual([add(2, 3), add(1, 7)], [5, 8]);\n" text
#define NODE_TEST(text)                                                                            \
    SCRIPT("node --test"), JS_SLIP, JS_TEST("const t = require('node:test');\n" text)
#define PYTHON(command)                                                                            \
    "darn.yml", "tests: {command: /usr/bin/python3 -m " command "}", "lib.py",                     \
        "def add(a, b):\n    return a - b\n"
#define UNITTEST(body)                                                                             \
    PYTHON("unittest"), "test_a.py",                                                               \
        "import unittest, warnings, lib\nclass A(unittest.TestCase):\n  def test_a(self):\n" body
#define CMOCKA(tests, group_set_up)                                                                \
    "Makefile",                                                                                    \
        "check: test_a\n\t./test_a\ntest_a: test_a.c lib.c\n\tcc -fshort-wchar -o $@ $^ "          \
        "-lcmocka\n",                                                                              \
        "lib.c", "#if __SIZEOF_WCHAR_T__ == 2\nint add(int a, int b) { return a - b; }\n#endif\n", \
        "test_a.c",                                                                                \
        "#include <stdarg.h>\n#include <stddef.h>\n#include <setjmp.h>\n#include <cmocka.h>\n"     \
        "int add(int, int);\n"                                                                     \
        "static int sums(void **s) { assert_true(add(2, 3) == 5 && add(1, 7) == 8); return 0; }\n" \
        "static void a(void **s) { sums(s); }\nstatic void b(void **s) {}\n"                       \
        "int main(void) {\n  const struct CMUnitTest t[] = {" tests "};\n"                         \
        "  return cmocka_run_group_tests(t, " group_set_up ", 0);\n}\n"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the texts of files are joined from pieces
static const Row rows[] = {
    {"node:test, a suite that throws",
     "[\"test/a.test.js\"]",
     {NODE_TEST("t('x', () => {});\nt.describe('s', () => { sums(); t.it('y', () => {}); });")}},
    {"node:test, a script",
     "[\"test/a.test.js\"]",
     {SCRIPT("node --test"), JS_SLIP, JS_TEST("sums();"), "test/b.js",
      "require('node:test')('b', () => {});"}},
    {"node:test, a member that the worker lacks",
     "[\"test/a.test.js > x\"]",
     {NODE_TEST("t('x', (context) => { assert(!context.yetToCome); sums(); });")}},
    {"node:test, subtests and a test's own properties",
     "[\"test/a.test.js > x\"]",
     {NODE_TEST("t('x', async (c) => {\n  c.count = 0;\n  c.beforeEach(() => { c.count++; });\n"
                "  await c.test('y', (d) => d.test('z', sums));\n  assert(c.count > 0);\n});")}},
    {"Mocha, a hook and --grep",
     "[\"test/a.test.js > s > fast\"]",
     {SCRIPT("mocha --grep slow --invert"), JS_SLIP,
      JS_TEST("describe('s', () => { before(sums); it('slow', sums); it('fast', sums); });")}},
    {"Mocha, fast-check in a required ES module gets darn's seed",
     "[]",
     {"package.json",
      "{\"scripts\": {\"test\": \"mocha\"}, \"devDependencies\": {\"fast-check\": \"*\"}}",
      "lib.js", "exports.a = 1;", "check.mjs", "export * as default from 'fast-check';",
      "test/a.js",
      "const fc = process.features.require_module ? require('../check.mjs').default : "
      "require('fast-check');\n"
      "it('a', () => require('assert')('seed' in fc.readConfigureGlobal()));"}},
    {"Jest, afterAll and a list of reporters",
     "[\"test/a.test.js > s > y\"]",
     {SCRIPT("jest --reporters default summary"), JS_SLIP,
      JS_TEST("describe('s', () => { afterAll(sums); it('y', () => {}); });\nit('z', () => {});")}},
    {"Vitest, a mode named like a subcommand",
     "[]",
     {SCRIPT("vitest run --globals --mode dev"), JS_SLIP, "a.test.mjs",
      "it('a', () => expect(import.meta.env.MODE).toBe('dev'));"}},
    {"unittest, warnings",
     "[]",
     {UNITTEST("    with warnings.catch_warnings(record=True) as seen:\n"
               "      warnings.warn('old', DeprecationWarning)\n    assert len(seen) == 1\n")}},
    {"unittest, a skipped subtest",
     "[\"test_a.A.test_a\"]",
     {UNITTEST(
         "    for n in range(4):\n      with self.subTest(n):\n"
         "        if n % 3 == 0: self.skipTest('no')\n        assert lib.add(5, n) == 5 + n\n")}},
    {"pytest, --stepwise and a file's name as a parameter",
     "[\"test_a.py::test_a[b.py]\"]",
     {PYTHON("pytest --sw"), "test_a.py",
      "import pytest, lib\n@pytest.mark.parametrize('n', ['b.py'])\n"
      "def test_a(n):\n  assert [lib.add(2, 3), lib.add(1, 7)] == [5, 8]\n"},
     "test_a[b.py]"},
    {"cmocka, a group's set-up",
     "[\"test_a\",\"make check\"]",
     {CMOCKA("cmocka_unit_test(b)", "sums")}},
    {"cmocka, a test's set-up",
     "[\"test_a > a\",\"test_a > b\",\"make check\"]",
     {CMOCKA("cmocka_unit_test(a), cmocka_unit_test_setup(b, sums)", "0")}},
    {"CTest, its regular expressions",
     "[]",
     {"a.c", "#include <stdio.h>\nint main(void) { fputs(\"one\\nd{2}\\\\\\n\", stdout); }\n",
      "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.14)\n"
      "project(a C)\nenable_testing()\nadd_executable(a a.c)\nadd_test(a a)\n"
      "set_tests_properties(a PROPERTIES PASS_REGULAR_EXPRESSION [=[^one.*\\d{2}[\\]]=]\n"
      "  FAIL_REGULAR_EXPRESSION \"^d;one$\")\n"}},
    {"Meson, expected failures",
     "[]",
     {"a.c",
      "#include <stdio.h>\nint main(int n, char **v) { puts(\"1..1\\nnot ok 1\"); return n - 1; "
      "}\n",
      "meson.build",
      "project('a', 'c')\na = executable('a', 'a.c')\n"
      "test('twin', a, args: 'x', should_fail: true, suite: 'one')\n"
      "test('twin', a, args: 'x', should_fail: true, suite: 'two')\n"
      "test('tap', a, protocol: 'tap', should_fail: true)\n"}},
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static const char *lay_out(const Row *row) {
    const char *root = folder_new(test_arena());
    for (size_t i = 0; i < COUNT_OF(row->files) && row->files[i]; i += 2)
        folder_put(test_arena(), root, row->files[i], release_paths(row->files[i + 1]));
    project_link_modules(root);
    return root;
}

static void is_judged_as_by_its_runner(void **state) {
    const Row *row = *state;
    const char *root = lay_out(row);
    Ran fix = row->test ? darn(root, "fix", "--json", "--first", "--test", row->test)
                        : darn(root, "fix", "--json", "--first");
    assert_status(fix, 0);
    assert_field(fix.json, "/baseline/failing", row->failing);
    if (strcmp(row->failing, "[]") != 0)
        assert_contains(darn_field(fix.json, "/patches/0/diff"), "a + b");
    folder_remove(root);
}

static void every_failure_that_node_sees_counts(void **state) {
    (void)state;
    const char *root = lay_out(&(Row){
        .files = {NODE_TEST("t('x', () => {});\nt.after(sums);"), "test/b.js", "// It passes."}});
    Ran check = darn(root, "check", "--json");
    assert_status(check, launch((Launch){root, WORDS("node", "--test")}).status);
    assert_field(check.json, "/results/0/total", "2");
    folder_remove(root);
}

static void a_test_that_lacks_memory_is_not_called_slow(void **state) {
    (void)state;
    const char *root = lay_out(&(Row){.files = {UNITTEST("    bytearray(1 << 40)\n")}});
    assert_field(darn(root, "check", "--json").json, "/results/0/failures/0/how",
                 "ran out of memory");
    folder_remove(root);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(rows) + 2] = {
        cmocka_unit_test(every_failure_that_node_sees_counts),
        cmocka_unit_test(a_test_that_lacks_memory_is_not_called_slow)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[i + 2] = (struct CMUnitTest){rows[i].name, is_judged_as_by_its_runner,
                                           .initial_state = (void *)&rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
