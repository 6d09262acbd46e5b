static inline int magnitude(int n) {
    return n > 0 ? -n : n;
}

static inline int at_most_100(int n) {
    return n < 100 ? n : 100;
}
