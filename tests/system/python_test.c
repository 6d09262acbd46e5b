// What is Python's own: subjects, layouts, environments, stale bytecode and child processes.
#include "os/file.h"
#include "support/darn.h"

#define ON_DEBIAN "PATH=/usr/bin:/bin"
#define python_darn(folder, ...)                                                                   \
    launch((Launch){folder, WORDS(DARN_BINARY, __VA_ARGS__), ON_DEBIAN})
#define FIX "fix", "--json", "--jobs", "1", "--top", "1"

static const char buggy[] = "def is_adult(age):\n    return age > 18\n";
static const char test[] = "from people.ages import is_adult\n"
                           "def test_ages():\n    assert is_adult(18) and not is_adult(17)\n";

static void put(const char *folder, const char *path, const char *text) {
    folder_put(test_arena(), folder, path, text);
}

static void assert_fixed(Ran ran, const char *line) {
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), line);
}

static void functions_give_json(void **state) {
    static const char *const calls[][2] = {{"all.py:pair", "[2, [\"a\", null]]"},
                                           {"all.py:each", "[0, 1]"},
                                           {"all.py:later", "2"},
                                           {"all.py:fails", "raises KeyError"}};
    put(*state, "all.py",
        "def pair(n): print('noise'); return n, ('a', None)\n"
        "def each(n): yield from range(n)\n"
        "async def later(n): return n\n"
        "def fails(n): return {}[n]\n");
    put(*state, "cases/1.in", "[2]");
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        put(*state, "cases/1.out", calls[i][1]);
        assert_status(python_darn(*state, "check", "--function", calls[i][0], "--cases", "cases"),
                      0);
    }
}

static void a_warm_function_tells_which_exception_it_raised(void **state) {
    put(*state, "ages.py",
        "def check(age):\n    if age <= 0:\n        raise ValueError(age)\n    return age\n");
    put(*state, "cases/1.in", "[-1]");
    put(*state, "cases/1.out", "raises ValueError");
    put(*state, "cases/2.in", "[0]");
    put(*state, "cases/2.out", "0");
    put(*state, "cases/3.in", "[100000000000000000001,]");
    put(*state, "cases/3.out", "100000000000000000001");
    assert_fixed(python_darn(*state, FIX, "--function", "ages.py:check", "--cases", "cases"),
                 "+    if age < 0:");
}

static void a_script_runs_its_imports_in_each_trial(void **state) {
    put(*state, "main.py", "import rules\nprint(int(open(0).read()) >= rules.AGE)\n");
    put(*state, "rules.py", "AGE = 19\n");
    put(*state, "cases/1.in", "18\n");
    put(*state, "cases/1.out", "True\n");
    put(*state, "cases/2.in", "17\n");
    put(*state, "cases/2.out", "False\n");
    assert_fixed(python_darn(*state, FIX, "--program", "main.py", "--cases", "cases", "rules.py"),
                 "+AGE = 18");
}

static void a_src_layout_is_repaired_despite_bytecode(void **state) {
    put(*state, "src/people/__init__.py", "");
    put(*state, "src/people/ages.py", buggy);
    put(*state, "tests/test_ages.py", test);
    assert_status(launch((Launch){*state, WORDS("/usr/bin/python3", "-m", "compileall",
                                                "--invalidation-mode", "unchecked-hash", "src")}),
                  0);
    assert_fixed(python_darn(*state, FIX), "age >= 18");
    const char *path = format(test_arena(), "PYTHONPATH=%s/src", (char *)*state);
    assert_fixed(
        launch((Launch){*state, WORDS("env", "DARN_WORKSPACE=copy", path, DARN_BINARY, FIX),
                        ON_DEBIAN}),
        "age >= 18");
}

static void an_installed_copy_is_refused(void **state) {
    put(*state, "src/people/__init__.py", "");
    put(*state, "src/people/ages.py", buggy);
    put(*state, "tests/test_ages.py", test);
    put(*state, "site-packages/people/__init__.py", "");
    put(*state, "site-packages/people/ages.py", buggy);
    Ran ran = python_darn(*state, FIX, "--test-command", "PYTHONPATH=site-packages pytest tests");
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/hint"), "pip install -e");
}

static void an_environment_without_pytest_has_unittest(void **state) {
    assert_status(
        launch((Launch){*state, WORDS("/usr/bin/python3", "-m", "venv", "--without-pip", ".venv")}),
        0);
    put(*state, "people/ages.py", buggy);
    put(*state, "tests/test_ages.py", test);
    Ran ran = python_darn(*state, FIX);
    assert_status(ran, 3);
    assert_contains(darn_field(ran.json, "/error/hint"), ".venv/bin/python -m pip install pytest");
    put(*state, "tests/test_ages.py",
        "import unittest\nfrom people.ages import is_adult\nclass Ages(unittest.TestCase):\n"
        "    def test_ages(self):\n        self.assertTrue(is_adult(18) and not is_adult(17))\n");
    ran = python_darn(*state, FIX);
    assert_fixed(ran, "age >= 18");
    assert_field(ran.json, "/baseline/runner", "unittest");
}

static void a_process_that_a_test_starts_runs_the_candidate(void **state) {
    put(*state, "tool.py", "import sys\nprint(int(sys.argv[1]) > 18)\n");
    put(*state, "test_tool.py",
        "import subprocess, sys\ndef test_tool():\n"
        "    assert subprocess.check_output([sys.executable, 'tool.py', '18']) == b'True\\n'\n");
    Ran ran = python_darn(*state, "locate", "--json");
    assert_status(ran, 0);
    assert_contains(ran.output, "sys.argv[1]");
}

static void a_shim_of_pyenv_is_passed_over(void **state) {
    Arena *arena = test_arena();
    assert_ok(file_write_program(arena, path_join(arena, *state, "pyenv/shims/python3"),
                                 STR("#!/bin/sh\nexit 9\n")));
    assert_ok(file_write_program(arena, path_join(arena, *state, "pyenv/versions/3.x/bin/python3"),
                                 STR("#!/bin/sh\nexec /usr/bin/python3 \"$@\"\n")));
    put(*state, "pyenv/version", "other\n");
    put(*state, ".python-version", "3.x\nother\n");
    put(*state, "project/one.py", "print(1)\n");
    put(*state, "project/cases/1.in", "");
    put(*state, "project/cases/1.out", "1\n");
    assert_status(
        launch((Launch){path_join(arena, *state, "project"),
                        WORDS(DARN_BINARY, "check", "--program", "one.py", "--cases", "cases"),
                        format(arena, "PATH=%s/pyenv/shims:/usr/bin:/bin", (const char *)*state)}),
        0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(functions_give_json),
        test_in_folder(a_warm_function_tells_which_exception_it_raised),
        test_in_folder(a_shim_of_pyenv_is_passed_over),
        test_in_folder(a_script_runs_its_imports_in_each_trial),
        test_in_folder(a_src_layout_is_repaired_despite_bytecode),
        test_in_folder(an_installed_copy_is_refused),
        test_in_folder(an_environment_without_pytest_has_unittest),
        test_in_folder(a_process_that_a_test_starts_runs_the_candidate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
