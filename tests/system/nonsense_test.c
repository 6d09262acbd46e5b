// A patch that is visibly nonsense is not offered while there is another, and else is called that.
#include "support/repository.h"

#include <string.h>

static Arena *arena;

#define PYTHON_TEST(body)                                                                          \
    "import unittest\nfrom lib import *\nclass T(unittest.TestCase):\n    def test_all(self):\n"   \
    "        " body "\n"

// Deleting the error is the likelier edit.
static void the_search_goes_on_for_a_better_patch(void **state) {
    folder_put(arena, *state, "lib.py",
               "def shout(text, strict):\n    raise_error()\n    return text.upper()\n");
    folder_put(arena, *state, "test_lib.py", PYTHON_TEST("assert shout('a', False) == 'A'"));
    Ran ran = darn(*state, "fix", "--first");
    assert_status(ran, 0);
    assert_contains(ran.output, "1. run raise_error() only if ");
    assert_null(strstr(ran.output, "delete raise_error()\n"));
    assert_null(strstr(ran.errors, "delete raise_error()"));
    assert_null(strstr(ran.output, "probably not"));
}

static void put_only_deletion(const char *folder) {
    folder_put(arena, folder, "lib.py", "def name():\n    import_error()\n    return 'darn'\n");
    folder_put(arena, folder, "test_lib.py", PYTHON_TEST("assert name() == 'darn'"));
}

static void nonsense_that_stands_alone_is_called_that(void **state) {
    put_only_deletion(*state);
    Ran ran = darn(*state, "fix", "--no-vetting");
    assert_status(ran, 0);
    assert_true(str_starts_with(str_of(ran.output),
                                STR("doubt   the tests pass, but this is probably not the fix")));
    assert_contains(ran.output, "\nfixed   in ");
    assert_contains(ran.output, "it deletes the error `import_error()`");
    assert_null(strstr(ran.errors, "provisional"));
}

static void a_check_that_was_just_written_may_go(void **state) {
    folder_put(arena, *state, "lib.py", "def name():\n    return 'darn'\n");
    repository_commit(*state);
    put_only_deletion(*state);
    Ran ran = darn(*state, "fix", "--json", "--no-vetting");
    assert_field(ran.json, "/patches/0/summary", "delete import_error()");
    assert_field(ran.json, "/patches/0/evidence/flaw", "null");
}

static void a_patch_from_elsewhere_is_flagged_and_shown(void **state) {
    repository_change(*state,
                      WORDS("lib.py",
                            "def double(n):\n<<|>    if n == 21:\n        return 42\n>>"
                            "    return n + 2\n",
                            "test_lib.py", PYTHON_TEST("assert double(2) + double(21) == 46")));
    Ran ran = darn(*state, "check", "--json", "--base", "HEAD");
    assert_status(ran, 0);
    assert_field(ran.json, "/results/0/evidence/flaw", "test-constant");
    assert_field(ran.json, "/results/0/evidence/label", "weak");
    assert_field(ran.json, "/results/0/evidence/reason",
                 "it singles out a test's own value with `n == 21`");
    assert_contains(darn_field(ran.json, "/results/0/evidence/example"), "double(21)");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        test_in_folder(the_search_goes_on_for_a_better_patch),
        test_in_folder(nonsense_that_stands_alone_is_called_that),
        test_in_folder(a_check_that_was_just_written_may_go),
        test_in_folder(a_patch_from_elsewhere_is_flagged_and_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
