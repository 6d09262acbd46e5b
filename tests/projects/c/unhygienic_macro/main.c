#include <stdio.h>

#define SUM(a, b) a + b
#define SWAP(a, b) t = a; a = b; b = t
#define READ(n) int n; scanf("%d", &n)

int main(void) {
    int t;
    READ(x);
    READ(y);
    if (x < y) {
        SWAP(x, y);
    }
    printf("%d\n", SUM(x, y) * 2);
    return 0;
}
