#include <stdio.h>

int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    while (b > 1) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    printf("%d\n", a);
    return 0;
}
