static inline int span_holds(int low, int high, int value) {
    return low <= value && value < high;
}

static inline int span_width(int low, int high) {
    return high - low + 1;
}
