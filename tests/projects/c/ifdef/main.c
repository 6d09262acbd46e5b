#include <stdio.h>

int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
#ifdef VERBOSE
    if (a > b && printf("comparing\n")) {
#else
    if (a > b) {
#endif
        a = a + b;
    }
#if 0
    this is not C, and it's never compiled
#endif
    printf("%d\n", a);
    return 0;
}
