// Projects in which darn cannot start: the error names the cause, and `doctor` agrees with `fix`.
#include "os/file.h"
#include "support/darn.h"

#include <string.h>

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

// Returns the message.
static const char *assert_refused(const char *folder, const char *cause, const char *remedy) {
    Ran fix = darn(folder, "fix", "--json");
    assert_status(fix, 3);
    assert_contains(darn_field(fix.json, "/error/message"), cause);
    assert_contains(darn_field(fix.json, "/error/hint"), remedy);
    Ran doctor = darn(folder, "doctor", "--json");
    assert_status(doctor, 1);
    assert_contains(darn_field(doctor.json, "/problem/message"), cause);
    assert_field(doctor.json, "/problem/hint", darn_field(fix.json, "/error/hint"));
    return darn_field(fix.json, "/error/message");
}

static void put_python(const char *folder, const char *test) {
    put(folder, "pyproject.toml", "");
    put(folder, "shop/__init__.py", "def fee(total):\n    return total > 100\n");
    put(folder, "tests/test_shop.py",
        format(test_arena(),
               "import unittest\nimport shop\n\nclass Shop(unittest.TestCase):\n"
               "    def test_fee(self):\n        %s\n",
               test));
}

static void put_c(const char *folder, const char *library) {
    put(folder, "Makefile",
        "test: test_fee\n\t./test_fee\ntest_fee: test_fee.c fee.c\n\t$(CC) -Wall -o $@ $^\n");
    put(folder, "test_fee.c", "int fee(void);\nint main(void) { return fee(); }\n");
    put(folder, "fee.c", library);
}

static void doctor_lists_the_tests(void **state) {
    put_python(*state, "assert shop.fee(100)");
    Ran doctor = darn(*state, "doctor");
    assert_status(doctor, 0);
    assert_contains(doctor.output, "1 test, 1 failing");
    assert_contains(doctor.output, "ready");
}

static void dependencies_are_not_installed(void **state) {
    const char *python = path_join(test_arena(), *state, "python");
    put_python(python, "import no_such_package");
    assert_refused(python, "no_such_package", "install the project's dependencies");
    const char *node = path_join(test_arena(), *state, "node");
    put(node, "package.json", "{\"scripts\": {\"test\": \"node --test\"}}\n");
    put(node, "lib.js", "module.exports = require('no-such-package');\n");
    put(node, "test/a.js", "require('../lib');\nrequire('node:test')('a', () => {});\n");
    assert_refused(node, "no-such-package", "npm install");
    put(node, "test/a.js", "require('../lib');\n");
    put(node, "package.json",
        "{\"scripts\": {\"test\": \"no-such-runner\"}, "
        "\"devDependencies\": {\"no-such-runner\": \"1\"}}\n");
    assert_refused(node, "no-such-runner", "npm install");
}

static void the_folder_is_wrong(void **state) {
    const char *project = path_join(test_arena(), *state, "code/shop");
    put_python(project, "assert shop.fee(100)");
    assert_refused(*state, "shop", "is in code/shop, run darn there");
    assert_refused(path_join(test_arena(), project, "shop"), "no tests", project);
}

static void the_language_is_not_supported(void **state) {
    put(*state, "go.mod", "module shop\n");
    put(*state, "fee.go", "package shop\n");
    put(*state, "fee_test.go", "package shop\n");
    put(*state, "Makefile", "test:\n\tgo test\n");
    assert_refused(*state, "is written in Go", "only C, JavaScript, TypeScript and Python");
}

static void cases_are_suggested_only_where_there_are_no_tests(void **state) {
    put(*state, "main.c", "int main(void) { return 0; }\n");
    assert_refused(*state, "no tests were found", "write a test that fails");
    put(*state, "test/test_main.c", "int main(void) { return 1; }\n");
    assert_refused(*state, "such as test/test_main.c", "--test-command");
    put(*state, "cases/1.in", "\n");
    put(*state, "cases/1.out", "\n");
    assert_refused(*state, "there are cases", "darn fix main.c --cases cases");
}

static void the_first_error_of_a_build_is_shown(void **state) {
    Buffer code = {.arena = test_arena()};
    for (int i = 0; i < 200; i++)
        buffer_format(&code,
                      i == 100 ? "int fee(void) { return slip%d; }\n"
                               : "int f%d(void) { int unused; return 0; }\n",
                      i);
    put_c(*state, buffer_str(&code).data);
    const char *message = assert_refused(*state, "slip100", "correct the first error");
    assert_true(strlen(message) < 5000);
    put(*state, "cases/1.in", "\n");
    put(*state, "cases/1.out", "\n");
    Ran program = launch(
        (Launch){*state, WORDS(DARN_BINARY, "fix", "fee.c", "--cases", "cases"), "CFLAGS=-Wall"});
    assert_contains(program.errors, "slip100");
}

static void a_missing_header_is_no_fault_of_the_code(void **state) {
    put_c(*state, "#include <no_such_library.h>\n");
    assert_refused(*state, "no_such_library.h", "install the development package");
}

// This Mocha has none of what darn's adapter calls, and no command to fall back on.
static void a_failure_of_the_adapter_is_not_blamed_on_the_tests(void **state) {
    put(*state, "package.json", "{\"scripts\": {\"test\": \"mocha\"}}\n");
    put(*state, "lib.js", "exports.fee = () => 1;\n");
    put(*state, "test/a.js", "it('a', () => {});\n");
    put(*state, "node_modules/mocha/package.json",
        "{\"name\": \"mocha\", \"version\": \"99.0.0\"}\n");
    put(*state, "node_modules/mocha/index.js", "module.exports = {};\n");
    put(*state, "node_modules/mocha/bin/mocha.js", "require(process.argv[2].split('=')[1]);\n");
    assert_refused(*state, "darn's adapter for Mocha failed", "not of your tests");

    // As a compiler's hook says it.
    put(*state, "node_modules/mocha/bin/mocha.js",
        "throw new SyntaxError(process.argv[2].split('=')[1] + ': Unexpected token');\n");
    assert_refused(*state, "darn's adapter for Mocha failed", "not of your tests");
}

static void the_budget_ends_before_any_candidate(void **state) {
    put_python(*state, "import time; time.sleep(60)");
    Ran fix = darn(*state, "fix", "--budget", "2");
    assert_status(fix, 1);
    assert_contains(fix.output, "before any candidate was tried: running the tests took");
    assert_contains(fix.output, "--test");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(doctor_lists_the_tests),
        test_in_folder(dependencies_are_not_installed),
        test_in_folder(the_folder_is_wrong),
        test_in_folder(the_language_is_not_supported),
        test_in_folder(cases_are_suggested_only_where_there_are_no_tests),
        test_in_folder(the_first_error_of_a_build_is_shown),
        test_in_folder(a_missing_header_is_no_fault_of_the_code),
        test_in_folder(a_failure_of_the_adapter_is_not_blamed_on_the_tests),
        test_in_folder(the_budget_ends_before_any_candidate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
