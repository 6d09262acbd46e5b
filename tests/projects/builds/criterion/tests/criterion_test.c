#include "span.h"

#include <criterion/criterion.h>

Test(span, measures) {
    cr_assert(span_width(2, 4) == 3);
}

Test(span, leaves_out) {
    cr_assert(!span_holds(2, 4, 1));
    cr_assert(!span_holds(2, 4, 5));
}

Test(span, takes_ends) {
    cr_assert(span_holds(2, 4, 2));
    cr_assert(span_holds(2, 4, 4));
}
