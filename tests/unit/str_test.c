#include "os/file.h"
#include "support/expect.h"

static void a_slice_is_cut_at_most_so_far(void **state) {
    (void)state;
    assert_same(str_before(STR("a > b > c"), " > "), STR("a"));
    assert_same(str_before(STR("abc"), "\n"), STR("abc"));
    assert_same(str_head(STR("abc"), 2), STR("ab"));
    assert_same(str_tail(STR("abc"), 2), STR("bc"));
    assert_same(str_tail(STR("abc"), 9), STR("abc"));
}

static void one_of_several_parts_is_found(void **state) {
    (void)state;
    assert_true(str_contains_any(STR("TypeError [x]"), "Error: |Error ["));
    assert_false(str_contains_any(STR("Error"), "Error: |Error ["));
    assert_false(str_contains_any(STR("Error"), ""));
    assert_true(str_starts_with_any(STR("if(x)"), "if |if("));
    assert_false(str_starts_with_any(STR("elif x"), "if |if("));
}

static void lists_grow_and_join(void **state) {
    (void)state;
    Strings list = STRINGS("", "b");
    strings_add(test_arena(), &list, "c", "d");
    assert_string_equal(strings_join(test_arena(), list, ", "), ", b, c, d");
    assert_same(strings_with_nuls(test_arena(), list), STR("\0b\0c\0d\0"));
    assert_true(strings_contain(list, "d"));
    assert_false(strings_contain(list, "bc"));
}

static void paths_lose_their_dots(void **state) {
    (void)state;
    assert_string_equal(path_without_dots(test_arena(), "/a/b", "../c/./d"), "/a/c/d");
    assert_string_equal(path_without_dots(test_arena(), "/a", "../.."), "/");
    assert_string_equal(path_find_above(test_arena(), "/no/such", "dev/null"), "/dev/null");
    assert_null(path_find_above(test_arena(), "/no/such", "file/at/all"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slice_is_cut_at_most_so_far),
        cmocka_unit_test(one_of_several_parts_is_found),
        cmocka_unit_test(lists_grow_and_join),
        cmocka_unit_test(paths_lose_their_dots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
