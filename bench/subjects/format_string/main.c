// Prints the time on a 24-hour clock, some minutes after a given time.
#include <stdio.h>

int main(void) {
    int hour, minute, later;
    if (scanf("%d:%d %d", &hour, &minute, &later) != 3)
        return 1;
    int total = (hour * 60 + minute + later) % (24 * 60);
    printf("%02d:%d\n", total / 60, total % 60);
    return 0;
}
