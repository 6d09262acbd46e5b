#include <stdio.h>

static long sum(int n) {
    if (n == 1)
        return 0;
    return n + sum(n - 1);
}

int main(void) {
    int n;
    scanf("%d", &n);
    printf("%ld\n", sum(n));
    return 0;
}
