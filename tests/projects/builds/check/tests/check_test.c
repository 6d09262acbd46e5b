#include "span.h"

#include <check.h>

START_TEST(measures) {
    ck_assert(span_width(2, 4) == 3);
}
END_TEST

START_TEST(leaves_out) {
    ck_assert(!span_holds(2, 4, 1));
    ck_assert(!span_holds(2, 4, 5));
}
END_TEST

START_TEST(takes_ends) {
    ck_assert(span_holds(2, 4, 2));
    ck_assert(span_holds(2, 4, 4));
}
END_TEST

int main(void) {
    Suite *suite = suite_create("span");
    TCase *group = tcase_create("all");
    tcase_add_test(group, measures);
    tcase_add_loop_test(group, leaves_out, 0, 2);
    tcase_add_test(group, takes_ends);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    srunner_set_log(runner, "tests.log");
    srunner_run_all(runner, CK_NORMAL);
    return srunner_ntests_failed(runner) != 0;
}
