#include <stdio.h>

/* The largest sum of neighbouring numbers, or 0. */
int main(void) {
    int value, best = 0, current = 0;
    while (scanf("%d", &value) == 1) {
        current = current + value;
        if (current < 0)
            current = value;
        if (current > best)
            best = current;
    }
    printf("%d\n", best);
    return 0;
}
