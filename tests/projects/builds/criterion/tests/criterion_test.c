#include "span.h"

#include <criterion/criterion.h>

Test(span, bounds) {
    for (int value = 1; value <= 5; value++)
        cr_assert_eq(span_holds(2, 4, value), value >= 2 && value <= 4);
}
