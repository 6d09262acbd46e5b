// Code in the newest Python's syntax is searched, on the interpreter that runs it.
#include "support/darn.h"

static void a_function_in_the_newest_syntax_is_repaired(void **state) {
    folder_put(test_arena(), *state, "ages.py",
               "lazy import json\n"
               "class Rules[T = int]:\n"
               "    def is_adult[U: int = int](self, age: U, extra=()):\n"
               "        '''\n"
               "        >>> [Rules().is_adult(age) for age in (17, 18, 40)]\n"
               "        [False, True, True]\n"
               "        '''\n"
               "        parts = t'{age!r:>{3}}', {**d for d in extra}, [*d for d in extra]\n"
               "        try:\n"
               "            match age:\n"
               "                case +1:\n"
               "                    return False\n"
               "            return age > 18\n"
               "        except ValueError, TypeError:\n"
               "            raise\n");
    Ran ran = darn(*state, "fix", "--json", "--jobs", "1", "--first");
    assert_status(ran, 0);
    assert_contains(darn_field(ran.json, "/patches/0/diff"), "age >= 18");
    assert_field(ran.json, "/notes", "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(a_function_in_the_newest_syntax_is_repaired)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
