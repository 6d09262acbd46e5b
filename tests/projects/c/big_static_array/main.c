#include <stdio.h>

static int seen[4000000];

int main(void) {
    int n, repeats = 0;
    while (scanf("%d", &n) == 1)
        if (seen[n]++ > 1)
            repeats++;
    printf("%d\n", repeats);
    return 0;
}
