#include "span.h"

// darn: off
int span_holds(int low, int high, int value) {
    return low <= value && value < high;
}
// darn: on

int span_width(int low, int high) {
    return high - low + 1;
}
