#include "span.h"

#include <assert.h>

int main(void) {
    assert(span_width(2, 4) == 3);
    assert(span_holds(2, 4, 2));
    assert(!span_holds(2, 4, 1));
    assert(!span_holds(2, 4, 5));
    assert(span_holds(2, 4, 4));
    return 0;
}
