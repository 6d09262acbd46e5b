#include "span.h"

int span_holds(int low, int high, int value) {
    return low <= value && value < high;
}

int span_width(int low, int high) {
    return high - low + 1;
}
