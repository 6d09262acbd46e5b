#include "span.h"
#include "units.h"

#ifdef WITH_UNITS
int span_holds(unit low, unit high, unit value) {
    return low <= value && value < high;
}
#endif

int span_width(int low, int high) {
    return high - low + 1;
}
