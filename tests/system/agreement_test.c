// `fix`, `check` and `explain` agree on what a change does, since one tester compares for all.
#include "support/repository.h"

static Arena *arena;

#define PYTHON_TEST(body)                                                                          \
    "import unittest\nfrom lib import *\nclass T(unittest.TestCase):\n    def test_all(self):\n"   \
    "        " body "\n"

// `files` hold a fault and its fix, as for repository_change. `example` starts the example.
static void assert_all_say(const char *folder, Strings files, const char *condition,
                           const char *example) {
    repository_change(folder, files);
    Ran explained = darn(folder, "explain", "--json");
    assert_field(explained.json, "/english", condition);
    assert_contains(darn(folder, "explain").output, example);
    Ran checked = darn(folder, "check", "--json", "--base", "HEAD");
    assert_field(checked.json, "/results/0/changes_when", condition);
    assert_contains(darn_field(checked.json, "/results/0/evidence/example"), example);
    git_in(folder, "checkout", "-q", ".");
    Ran fixed = darn(folder, "fix", "--json", "--top=1");
    assert_field(fixed.json, "/patches/0/changes_when", condition);
    assert_contains(darn_field(fixed.json, "/patches/0/evidence/example"), example);
}

static void noise_is_masked(void **state) {
    assert_all_say(*state,
                   WORDS("lib.py",
                         "import os\ndef adult(age: int):\n"
                         "    return [<<age > 18|>age >= 18>>, os.urandom(8).hex()]\n",
                         "test_lib.py",
                         PYTHON_TEST("assert adult(18)[0] and adult(30)[0] and not adult(17)[0]")),
                   "age == 18", "adult(18): [False, ");
}

static void what_is_fixed_for_a_process_is_masked(void **state) {
    assert_all_say(*state,
                   WORDS("lib.py",
                         "import time\nSTART = 'at %d' % time.time_ns()\ndef adult(age: int):\n"
                         "    return [START, <<age > 18|>age >= 18>>]\n",
                         "test_lib.py",
                         PYTHON_TEST("assert adult(18)[1] and adult(30)[1] and not adult(17)[1]")),
                   "age == 18", "adult(18): [");
}

static void what_a_function_without_a_result_prints_counts(void **state) {
    assert_all_say(
        *state,
        WORDS("lib.py",
              "def greet(age: int):\n    if <<age > 18|>age >= 18>>:\n        print('hi')\n",
              "test_lib.py",
              "import contextlib, io\n" PYTHON_TEST(
                  "out = io.StringIO()\n        with contextlib.redirect_stdout(out):\n"
                  "            greet(17); out.write('-'); greet(18); greet(30)\n"
                  "        assert out.getvalue() == '-hi\\nhi\\n'")),
        "age == 18", "greet(18): prints nothing → prints ");
}

static void the_users_allowances_hold(void **state) {
    const char *outside = folder_put(arena, *state, "outside/log", "");
    assert_all_say(format(arena, "%s/project", (const char *)*state),
                   WORDS("darn.yml", format(arena, "allow: {writes: ['%s']}\n", outside), "lib.py",
                         format(arena,
                                "def adult(age: int):\n    open('%s', 'w').close()\n"
                                "    return <<age > 18|>age >= 18>>\n",
                                outside),
                         "test_lib.py",
                         (PYTHON_TEST("assert adult(18) and adult(30) and not adult(17)"))),
                   "age == 18", "adult(18): False → True");
}

static void a_result_that_repeats_by_chance_is_still_noise(void **state) {
    repository_change(*state, WORDS("lib.py",
                                    "import os\ndef roll(n: int):\n"
                                    "    return <<os.urandom(1)[0] % 8|>os.urandom(1)[0] & 7>>\n",
                                    "test_lib.py", PYTHON_TEST("assert roll(100) < 8")));
    Ran ran = darn(*state, "check", "--json", "--base", "HEAD");
    assert_field(ran.json, "/results/0/evidence/not_vetted", "null");
    assert_field(ran.json, "/results/0/evidence/changed", "0");
    assert_field(ran.json, "/results/0/evidence/label", "weak");
}

// Both hang on negative numbers. The new version needs more steps, but ends wherever the old does.
static void hangs_do_not_make_a_slower_version_differ(void **state) {
    repository_change(
        *state, WORDS("darn.yml",
                      "subject: {function: 'lib.c:f'}\ninputs:\n  fields: {n: 'int(-9..40)'}\n"
                      "  examples: [[-1], [-2], [-3], [-4], [40]]\n",
                      "lib.c",
                      "int f(int n) {\n    while (n < 0) {}\n    int sum = 0;\n"
                      "    for (int i = 0; i < n * <<2000|>6000>>; i++)\n        sum = n;\n"
                      "    return sum;\n}\n"));
    assert_field(darn(*state, "explain", "--json").json, "/differing", "0");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(noise_is_masked),
        test_in_folder(what_is_fixed_for_a_process_is_masked),
        test_in_folder(what_a_function_without_a_result_prints_counts),
        test_in_folder(the_users_allowances_hold),
        test_in_folder(a_result_that_repeats_by_chance_is_still_noise),
        test_in_folder(hangs_do_not_make_a_slower_version_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
