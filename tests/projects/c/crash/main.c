#include <stdio.h>

int main(void) {
    int n, zero = 0, *none = NULL, *some = &zero;
    scanf("%d", &n);
    if (n < 0)
        printf("%d\n", *none);
    else
        printf("%d\n", n + *some);
    return 0;
}
