#include "span.h"

#include <stdio.h>

int main(void) {
    puts("1..6");
    for (int value = 1; value <= 5; value++)
        printf("%sok %d\n", span_holds(2, 4, value) == (value >= 2 && value <= 4) ? "" : "not ", value);
    puts("not ok 6 # TODO reversed spans");
    return 0;
}
