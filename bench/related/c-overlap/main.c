#include <stdio.h>

/* The length that two intervals share, each given by its start and its size. */
int main(void) {
    int a, m, b, n;
    scanf("%d %d %d %d", &a, &m, &b, &n);
    int start = a > b ? a : b;
    int end = a + m < b + n ? a + m : b + m;
    printf("%d\n", end > start ? end - start : 0);
    return 0;
}
