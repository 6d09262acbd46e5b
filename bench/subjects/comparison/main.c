// Merges closed intervals, given in order of their starts. Intervals that touch are merged too.
#include <stdio.h>

int main(void) {
    int count, start, end;
    if (scanf("%d %d %d", &count, &start, &end) != 3)
        return 1;
    for (int i = 1; i < count; i++) {
        int next_start, next_end;
        if (scanf("%d %d", &next_start, &next_end) != 2)
            return 1;
        if (next_start < end) {
            if (next_end > end)
                end = next_end;
        } else {
            printf("%d..%d\n", start, end);
            start = next_start;
            end = next_end;
        }
    }
    printf("%d..%d\n", start, end);
    return 0;
}
