int largest(const int *values, int count) {
    int best = 0;
    for (int i = 0; i <= count; i++)
        if (values[i] > best && values[i] < 10)
            best = values[i];
    return best;
}
