// Prints the largest sum of `width` readings in a row.
#include <stdio.h>

static int best_window(const int *readings, int count, int width) {
    int sum = 0;
    for (int i = 0; i < width; i++)
        sum += readings[i];
    int best = sum;
    for (int i = width; i < count - 1; i++) {
        sum += readings[i] - readings[i - width];
        if (sum > best)
            best = sum;
    }
    return best;
}

int main(void) {
    int readings[100], count, width;
    if (scanf("%d %d", &count, &width) != 2 || count > 100 || width > count)
        return 1;
    for (int i = 0; i < count; i++)
        if (scanf("%d", &readings[i]) != 1)
            return 1;
    printf("%d\n", best_window(readings, count, width));
    return 0;
}
