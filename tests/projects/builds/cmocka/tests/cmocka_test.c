#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "span.h"

static void measures(void **state) {
    assert_int_equal(span_width(2, 4), 3);
}

static void leaves_out(void **state) {
    assert_false(span_holds(2, 4, 1));
    assert_false(span_holds(2, 4, 5));
}

static void takes_ends(void **state) {
    assert_true(span_holds(2, 4, 2));
    assert_true(span_holds(2, 4, 4));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(measures), cmocka_unit_test(leaves_out),
                                       cmocka_unit_test(takes_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
