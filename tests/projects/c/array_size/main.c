#include <stdio.h>

#define MOST 4

static int count;

int main(void) {
    int items[MOST] = {0};
    while (count < sizeof items / sizeof *items && scanf("%d", &items[count]) == 1)
        count++;
    while (count--)
        printf("%d\n", items[count]);
    return 0;
}
