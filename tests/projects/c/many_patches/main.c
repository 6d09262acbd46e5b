#include <stdio.h>

// So few cases leave several repairs, in several places.
int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    int low = a + 1;
    int high = b + 1;
    if (low > high)
        puts("enough");
    return 0;
}
