#include <stdio.h>

int main(void) {
    int n;
    printf("n? ");
    if (scanf("%d", &n) != 1 || n < 0 || n > 100)
        return 1;
    printf("The sum is %d\n", n * (n + 1) * (2 * n + 1) / 6);
    return 0;
}
