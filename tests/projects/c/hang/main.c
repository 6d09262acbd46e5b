#include <stdio.h>

int main(void) {
    int n;
    scanf("%d", &n);
    while (n < 10)
        n *= 1;
    printf("%d\n", n);
    return 0;
}
