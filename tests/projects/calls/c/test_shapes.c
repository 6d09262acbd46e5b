#include "shapes.h"

#include <limits.h>
#include <stdlib.h>

static int twice(int number) {
    return 2 * number;
}

int main(void) {
    flip((struct scalars){-128, ULONG_MAX, 0.1f, 2.5, true, GREEN, 7, -255, "abc", {9}});
    move(&(struct point){1, 2}, (struct point){10, 20});
    struct node second = {2}, first = {1, &second};
    second.next = &first;
    ring_sum(&first, &second);
    struct vector vector = {0};
    for (int i = 0; i < 3; i++)
        push(&vector, i);
    drop(make(0));
    const char *text = "ab\377";
    advance(&(struct cursor){text, text + 1, text + 3});
    char *end = NULL;
    long number = 0;
    parse("12 rest", &end, &number);
    checksum("\1\0\2", 3);
    total((int[]){1, 2, 3}, 3);
    char buffer[8] = "";
    describe(buffer, sizeof buffer, 4);
    use(&(struct handle){&(int){100}, twice}, 1);
    for (int i = 0; i < 301; i++)
        next_ticket();
    risky(1, INT_MAX);
    risky(0, 0);
    return say("%d\n", 42) != 3;
}
