long sum(const int *values, int n) {
    long total = 0;
    for (int i = 1; i < n; i++)
        total += values[i];
    return total;
}
