#include <stdio.h>

int clamp(int);

int main(void) {
    int n;
    while (scanf("%d", &n) == 1)
        printf("%d\n", clamp(n));
    return 0;
}
