#include "span.h"

#include <stdio.h>

#define CHECK(claim) (void)((claim) || (failures++, printf("FAIL %s\n", #claim)))

int main(void) {
    int failures = 0;
    CHECK(span_holds(2, 4, 2));
    CHECK(span_holds(2, 4, 4));
    CHECK(!span_holds(2, 4, 1));
    CHECK(!span_holds(2, 4, 5));
    printf("FAILED: %d\n", failures);
    return 0;
}
