#include <stdio.h>

int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    int low = a < b ? a : b;
    int high = a < b ? b : a;
    printf("%d\n", high + low);
    return 0;
}
