#include <stdio.h>

#define BUMP(a, b) a++; b++

int main(void) {
    int n, odd = 0, all = 0;
    while (scanf("%d", &n) == 1) {
        if (n % 2)
            BUMP(odd, all); // `all` counts every number
    }
    printf("%d\n", all + odd);
    return 0;
}
