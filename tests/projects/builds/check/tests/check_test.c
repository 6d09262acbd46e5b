#include "span.h"

#include <check.h>

START_TEST(bounds) {
    for (int value = 1; value <= 5; value++)
        ck_assert_int_eq(span_holds(2, 4, value), value >= 2 && value <= 4);
}
END_TEST

int main(void) {
    Suite *suite = suite_create("span");
    TCase *group = tcase_create("all");
    tcase_add_test(group, bounds);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    return srunner_ntests_failed(runner) != 0;
}
