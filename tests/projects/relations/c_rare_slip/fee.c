int surcharge(int x, int y) {
    return 1000 * (x > 950) + 1000 * (y >= 950);
}

int fee(int x, int y) {
    int total = x - y;
    total += surcharge(x, y);
    return total;
}
