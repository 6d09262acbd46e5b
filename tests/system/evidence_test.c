// What the calls of a project's tests show for and against a patch, in each command.
#include "support/editor.h"
#include "support/repository.h"

#include <string.h>

static Arena *arena;

#define PYTHON_TESTS(first, second)                                                                \
    "import unittest\nfrom lib import *\nclass T(unittest.TestCase):\n"                            \
    "    def test_first(self):\n        " first "\n    def test_second(self):\n        " second    \
    "\n"
#define ACCOUNT(operator)                                                                          \
    "class Account:\n    def __init__(self, balance):\n        self.balance = balance\n"           \
    "    def covers(self, amount):\n        return amount "                                        \
    operator" self.balance\n"

static Ran check_branch(const char *folder, Strings files) {
    repository_change(folder, files);
    Ran ran = darn(folder, "check", "--json", "--base", "HEAD");
    assert_status(ran, 0);
    return ran;
}

static void fix_check_and_the_editor_agree_on_a_method(void **state) {
    Ran checked = check_branch(
        *state, WORDS("lib.py", ACCOUNT("<<<|><=>>"), "test_lib.py",
                      PYTHON_TESTS("assert Account(10).covers(10)",
                                   "assert Account(10).covers(3) and not Account(10).covers(12)")));
    git_in(*state, "checkout", "-q", ".");
    Ran fixed = darn(*state, "fix", "--json", "--top=1");
    assert_field(fixed.json, "/patches/0/changes_when", "amount == self.balance");
    assert_field(checked.json, "/results/0/changes_when", "amount == self.balance");
    static const char *const facts[] = {"example", "inputs",        "changed",
                                        "doubt",   "passing_calls", "changed_passing_calls"};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        assert_field(checked.json, format(arena, "/results/0/evidence/%s", facts[i]),
                     darn_field(fixed.json, format(arena, "/patches/0/evidence/%s", facts[i])));
    assert_field(fixed.json, "/patches/0/evidence/passing_calls", "2");

    Editor *editor = editor_start(*state, "{'idleMs': 0}");
    editor_open(editor, "lib.py", NULL);
    editor_await(editor, "'changes_when':'amount == self.balance'");
    const char *hover = darn_field(
        editor_ask(editor, "textDocument/hover",
                   "{'textDocument': {'uri': '%s'}, 'position': {'line': 4, 'character': 22}}",
                   editor_uri(editor, "lib.py")),
        "/result/contents/value");
    assert_contains(hover, darn_field(fixed.json, "/patches/0/evidence/example"));
    assert_contains(hover, format(arena, "The evidence is %s: %s",
                                  darn_field(fixed.json, "/patches/0/evidence/label"),
                                  darn_field(fixed.json, "/patches/0/evidence/reason")));
    editor_finish(editor);
}

static void a_struct_is_vetted(void **state) {
    Ran ran = check_branch(
        *state,
        WORDS("Makefile",
              "test: check\n\t./check\ncheck: test_a.c a.c\n\tcc -o check test_a.c a.c\n", "a.h",
              "struct tank { int level, limit; };\nint fits(const struct tank *, int);\n", "a.c",
              "#include \"a.h\"\nint fits(const struct tank *tank, int more) {\n"
              "    return tank->level + more <<<|><=>> tank->limit;\n}\n",
              "test_a.c",
              "#include \"a.h\"\nint main(void) {\n    struct tank tank = {4, 10};\n"
              "    return !fits(&tank, 1) || !fits(&tank, 6);\n}\n"));
    assert_field(ran.json, "/results/0/evidence/not_vetted", "null");
    assert_contains(darn_field(ran.json, "/results/0/evidence/example"), "6): 0 → 1");
}

static void an_exception_that_a_test_asks_for_is_no_doubt(void **state) {
    Ran ran = check_branch(
        *state, WORDS("lib.py",
                      "def area(side):\n<<|>    if side < 0:\n        raise ValueError(side)\n>>"
                      "    return side * side\n",
                      "test_lib.py",
                      PYTHON_TESTS("assert area(3) == 9",
                                   "<<pass|>self.assertRaises(ValueError, area, -2)>>")));
    assert_field(ran.json, "/results/0/evidence/doubt", "null");
    assert_string_not_equal(darn_field(ran.json, "/results/0/evidence/label"), "weak");
}

static void another_exception_is_one(void **state) {
    Ran ran = check_branch(
        *state,
        WORDS("lib.py", "def first(text):\n    return <<text[:2]|>text[0]>>\n", "test_lib.py",
              PYTHON_TESTS("assert first('a') == 'a'", "assert first('bc') == 'b'")));
    assert_field(ran.json, "/results/0/evidence/doubt", "newly raises IndexError on first(\"\")");
    assert_field(ran.json, "/results/0/evidence/witness", "first(\"\"): \"\" → raises IndexError");
    assert_field(ran.json, "/results/0/evidence/label", "weak");
}

static void a_doubt_on_a_varied_state_counts_for_less(void **state) {
    Ran ran = check_branch(
        *state, WORDS("lib.py",
                      "class Menu:\n    def __init__(self):\n        self.items = ['tea', 'pie']\n"
                      "    def top(self):\n"
                      "<<|>        if len(self.items) != 2:\n            raise LookupError\n>>"
                      "        return self.items[<<1|>0>>]\n",
                      "test_lib.py", PYTHON_TESTS("assert Menu().top() == 'tea'", "pass")));
    assert_contains(darn_field(ran.json, "/results/0/evidence/doubt"), "may be unreachable");
    assert_field(ran.json, "/results/0/evidence/features/new_failure", "0.50");
}

// No method that it calls is known to change its object.
static void the_runs_show_a_mutated_argument(void **state) {
    Ran ran = check_branch(
        *state, WORDS("lib.py",
                      "import heapq\ndef least(values):\n<<|>    heapq.heapify(values)\n>>"
                      "    return values[0]\n",
                      "test_lib.py",
                      PYTHON_TESTS("assert least([1, 2]) == 1", "assert least([3, 1]) == 1")));
    assert_field(ran.json, "/results/0/evidence/flaw", "mutated-argument");
    assert_contains(darn_field(ran.json, "/results/0/evidence/witness"), "least([3, 1])");
    assert_field(ran.json, "/results/0/evidence/label", "weak");
}

static void a_kind_of_result_that_no_test_asks_for_is_not_strong(void **state) {
    folder_put(arena, *state, "package.json", "{\"scripts\": {\"test\": \"node --test\"}}\n");
    folder_put(arena, *state, "lib.js", "exports.read = (text) => parseInt(text);\n");
    folder_put(arena, *state, "test/lib.test.js",
               "const { read } = require('../lib.js');\n"
               "for (const [text, n] of [['4', 4], ['9', 9], ['31', 31], ['0', 0], ['0x1f', 0]])\n"
               "  require('node:test')(text, () => require('assert').equal(read(text), n));\n");
    Ran ran = darn(*state, "fix", "--json", "--top=1");
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "parseFloat");
    assert_contains(darn_field(ran.json, "/patches/0/evidence/doubt"), "no test asks for on read(");
    assert_field(ran.json, "/patches/0/evidence/ceiling", "fair");
}

// The line has stood for some time, and two edits that behave otherwise pass the one test.
static void a_weak_best_patch_is_called_that_first(void **state) {
    folder_put(arena, *state, "lib.py", "def total(a, b):\n    return a - b\n");
    repository_commit(*state);
    folder_put(arena, *state, "test_lib.py", PYTHON_TESTS("assert total(2, 2) == 4", "pass"));
    repository_commit(*state);
    Ran ran = darn(*state, "fix", "--markdown", "report.md");
    assert_status(ran, 0);
    assert_true(str_starts_with(
        str_of(ran.output), STR("doubt   the tests pass, but this is probably not the fix:\n")));
    assert_contains(ran.output, "\n        e.g. total(");
    assert_contains(ran.output, "\nfixed   in ");
    assert_contains(folder_get(arena, *state, "report.md"), "probably not the fix");
}

static void a_change_of_every_result_has_no_condition(void **state) {
    Ran ran = check_branch(*state,
                           WORDS("lib.py", "def flip(on: bool):\n    return <<|>not >>on\n",
                                 "test_lib.py", PYTHON_TESTS("assert flip(False)", "flip(True)")));
    assert_field(ran.json, "/results/0/evidence/changed", "2");
    assert_field(ran.json, "/results/0/changes_when", "null");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(fix_check_and_the_editor_agree_on_a_method),
        test_in_folder(a_struct_is_vetted),
        test_in_folder(an_exception_that_a_test_asks_for_is_no_doubt),
        test_in_folder(another_exception_is_one),
        test_in_folder(a_doubt_on_a_varied_state_counts_for_less),
        test_in_folder(the_runs_show_a_mutated_argument),
        test_in_folder(a_kind_of_result_that_no_test_asks_for_is_not_strong),
        test_in_folder(a_change_of_every_result_has_no_condition),
        test_in_folder(a_weak_best_patch_is_called_that_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
