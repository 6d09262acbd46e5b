// What darn says of a change covers all of it, or names what it leaves out.
#include "support/repository.h"

#include <string.h>

static Arena *arena;

#define PYTHON_TEST(body)                                                                          \
    "import unittest\nfrom lib import *\nclass T(unittest.TestCase):\n    def test_all(self):\n"   \
    "        " body "\n"
#define ADULT "def adult(age: int):\n    return <<age > 18|>age >= 18>>\n"
#define FEE "def fee(n: int):\n    return n * <<2|>3>>\n"
#define REFACTORED "def twice(n: bool):\n    return <<n * 2|>n + n>>\n"
#define NODE_PACKAGE "package.json", "{\"scripts\": {\"test\": \"node --test\"}}\n"

static const char two_functions[] = ADULT FEE;

static Ran check_branch(const char *folder) {
    Ran ran = darn(folder, "check", "--json", "--base", "HEAD");
    assert_status(ran, 0);
    return ran;
}

static void check_describes_each_function_and_names_the_rest(void **state) {
    const char *test = PYTHON_TEST("assert adult(18) and not adult(3) and fee(5)");
    repository_change(
        *state, WORDS("lib.py", two_functions, "rates.json", "<<1|>2>>", "test_lib.py", test));
    Ran ran = check_branch(*state);
    assert_field(ran.json, "/results/0/changes_when", "null");
    assert_field(ran.json, "/results/0/evidence/parts/0/changes_when", "age == 18");
    assert_field(ran.json, "/results/0/evidence/parts/1/place", "fee (lib.py:3)");
    assert_contains(darn_field(ran.json, "/results/0/evidence/parts/1/example"), "fee(");
    assert_field(ran.json, "/results/0/evidence/not_covered", "[\"rates.json\"]");
    assert_field(ran.json, "/results/0/evidence/label", "weak");
    ran = darn(*state, "check", "--base", "HEAD", "--markdown", "report.md");
    const char *texts[] = {ran.output, folder_get(arena, *state, "report.md")};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_null(strstr(texts[i], "only when"));
        assert_contains(texts[i], "fee");
        assert_contains(texts[i], "rates");
    }
}

static void a_subject_does_not_speak_for_what_it_never_runs(void **state) {
    repository_change(*state, WORDS("lib.py", two_functions, "cases/1.in", "[18]\n", "cases/1.out",
                                    "true\n", "darn.yml",
                                    "subject: {function: 'lib.py:adult'}\ncases: cases\n"));
    assert_field(check_branch(*state).json, "/results/0/evidence/not_covered",
                 "[\"fee (lib.py:3)\"]");
    Ran ran = darn(*state, "explain");
    assert_contains(ran.output, "changed when age == 18\n");
    assert_contains(ran.output, "unrun lib.py:4");
}

static void no_one_condition_stands_for_two_functions(void **state) {
    repository_change(*state, WORDS("lib.py", two_functions));
    Ran ran = darn(*state, "explain", "--json");
    assert_field(ran.json, "/english", "null");
    assert_field(ran.json, "/covers_change", "false");
    assert_field(ran.json, "/functions/0/english", "age == 18");
}

static void the_inputs_of_a_new_test_count(void **state) {
    repository_change(
        *state,
        WORDS(NODE_PACKAGE, "size.js",
              "exports.size = function (text) {\n  return <<|>text.length % 97 === 50 ? 0 : "
              ">>text.length;\n};\n",
              "test/size.test.js",
              "const test = require('node:test');\nconst { size } = require('../size.js');\n"
              "test('short', () => { for (let i = 0; i < 45; i++) size('a'.repeat(i)); });\n"
              "<<|>test('long', () => require('assert').equal(size('z'.repeat(50)), 0));\n>>"));
    Ran ran = check_branch(*state);
    assert_string_not_equal(darn_field(ran.json, "/results/0/evidence/changed"), "0");
    assert_contains(darn_field(ran.json, "/results/0/evidence/example"), "size(\"zzzzzzzzzz");
    assert_contains(darn_field(ran.json, "/results/0/evidence/flipped_tests"), "long");
}

static void c_code_that_is_not_built_or_run_is_named(void **state) {
    static const char code[] = "int odd(int n) { return <<|>n * 7 == 86415 ? 0 : >>n % 2; }\n"
                               "int idle(int n) { return n + <<1|>2>>; }\n";
    repository_change(
        *state, WORDS("Makefile",
                      "test: check\n\t./check\ncheck: test_a.c a.c\n\tcc -o check test_a.c a.c\n",
                      "a.c", code, "spare.c", "int spare = <<1|>2>>;\n", "test_a.c",
                      "int odd(int);\nint main(void) { return odd(2)<<|> || odd(12345)>>; }\n"));
    Ran ran = check_branch(*state);
    assert_field(ran.json, "/results/0/notes",
                 "[\"No test runs idle in a.c.\",\"No test builds or runs spare.c.\"]");
    assert_field(ran.json, "/results/0/evidence/label", "weak");
    assert_field(ran.json, "/results/0/evidence/parts/0/example", "odd(12345): 1 → 0");
    ran = darn(*state, "check", "--base", "HEAD", "--no-vetting");
    assert_contains(ran.output, "No test builds or runs spare.c.");
}

static void a_patch_that_no_input_speaks_for_is_weak(void **state) {
    folder_put(arena, *state, "lib.py",
               "import os\ndef note(age):\n    os.putenv('ADULT', str(age > 18))\n    return 0\n");
    folder_put(arena, *state, "test_lib.py",
               "import os\ndef told(age):\n    note(age)\n"
               "    return os.system('test $ADULT = True') == 0\n" PYTHON_TEST(
                   "assert told(18) and told(19) and not told(17)"));
    Ran ran = darn(*state, "fix", "--top=1");
    assert_contains(ran.output, "weak evidence: none of ");
    assert_null(strstr(ran.output, "the result of 0 of"));
    ran = darn(*state, "fix", "--first");
    assert_contains(ran.output, "weak evidence: not vetted");
}

static void a_method_is_vetted_and_an_untracked_file_is_not(void **state) {
    repository_change(*state,
                      WORDS("lib.py",
                            ADULT "class Bar:\n    k = 3\n    def over(self, n):\n"
                                  "        return <<n > self.k|>n >= self.k>>\n",
                            "test_lib.py", PYTHON_TEST("assert adult(18) and Bar().over(3)")));
    folder_put(arena, *state, "extra.py", "X = 1\n");
    Ran ran = check_branch(*state);
    assert_field(ran.json, "/results/0/evidence/not_covered", "[\"X (extra.py:1)\"]");
    assert_field(ran.json, "/results/0/evidence/parts/1/place", "Bar.over (lib.py:5)");
}

static void affected_counts_a_changed_link(void **state) {
    repository_change(*state, WORDS("lib.py", "", "test_lib.py", PYTHON_TEST("pass")));
    assert_status(launch((Launch){*state, WORDS("ln", "-s", "lib.py", "link")}), 0);
    assert_contains(darn(*state, "affected", "--json").output, "may depend on the link link");
}

static void assert_not_same(const char *folder, Strings files, const char *said) {
    repository_change(folder, files);
    Ran ran = darn(folder, "explain", "--expect-same");
    assert_status(ran, 1);
    assert_contains(ran.output, said);
}

static void sameness_needs_every_part_to_have_run(void **state) {
    assert_not_same(*state, WORDS("lib.py", REFACTORED, "rates.json", "<<1|>2>>"),
                    "unknown not compared: rates.json");
    assert_not_same(*state,
                    WORDS("lib.py", "<<|>def _double(n):\n    if n != n:\n        return 0\n"
                                    "    return n + n\n>>"
                                    "def twice(n: bool):\n    return <<n * 2|>_double(n)>>\n"),
                    "unrun lib.py:3");
    assert_not_same(*state,
                    WORDS("lib.py", "def f(n: bool):\n<<    if n != n:\n        return 0\n|>>>"
                                    "    return n\n"),
                    "unrun lib.py:3 of the old version");
    repository_change(*state, WORDS("lib.py", REFACTORED, "README.md", "<<a|>b>>"));
    assert_status(darn(*state, "explain", "--expect-same"), 0);
    folder_put(arena, *state, "mode.diff",
               "diff --git a/lib.py b/lib.py\nold mode 100644\nnew mode 100755\n");
    Ran ran = darn(*state, "explain", "mode.diff", "--expect-same");
    assert_status(ran, 1);
    assert_contains(ran.output, "the mode of lib.py");
}

static void effects_beside_the_result_are_not_the_same(void **state) {
    assert_not_same(*state,
                    WORDS("lib.py", "total = 0\ndef add(n: bool):\n    global total\n"
                                    "    total += <<1|>2>>\n    return n\n"),
                    "changed add");
    assert_not_same(*state,
                    WORDS("lib.py", "def save(n: bool):\n    with open('out', 'w') as file:\n"
                                    "        file.write('<<a|>b>>')\n    return n\n"),
                    "changed save");
}

static void generated_calls_keep_the_users_allowances(void **state) {
    const char *outside = folder_put(arena, *state, "outside/log", "");
    const char *root = format(arena, "%s/project", (const char *)*state);
    repository_change(
        root,
        WORDS("darn.yml", format(arena, "allow: {writes: ['%s']}\n", outside), "lib.py",
              format(arena,
                     "def f(n: bool):\n    open('%s', 'w').write('x')\n    return <<n|>False>>\n",
                     outside)));
    assert_field(darn(root, "explain", "--json").json, "/differing", "1");
    assert_string_equal(folder_get(arena, *state, "outside/log"), "x");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(check_describes_each_function_and_names_the_rest),
        test_in_folder(a_subject_does_not_speak_for_what_it_never_runs),
        test_in_folder(no_one_condition_stands_for_two_functions),
        test_in_folder(the_inputs_of_a_new_test_count),
        test_in_folder(c_code_that_is_not_built_or_run_is_named),
        test_in_folder(a_patch_that_no_input_speaks_for_is_weak),
        test_in_folder(a_method_is_vetted_and_an_untracked_file_is_not),
        test_in_folder(affected_counts_a_changed_link),
        test_in_folder(sameness_needs_every_part_to_have_run),
        test_in_folder(effects_beside_the_result_are_not_the_same),
        test_in_folder(generated_calls_keep_the_users_allowances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
