// Prints the middle one of three integers. One of its branches is wrong.
#include <stdio.h>

static int median(int x, int y, int z) {
    if (x < y) {
        if (y < z)
            return y;
        return x < z ? z : x;
    }
    if (x < z)
        return y;
    return y < z ? z : y;
}

int main(void) {
    int x, y, z;
    if (scanf("%d %d %d", &x, &y, &z) != 3) {
        fprintf(stderr, "expected three integers\n");
        return 1;
    }
    printf("%d\n", median(x, y, z));
    return 0;
}
