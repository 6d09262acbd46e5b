#include <stdio.h>

int main(void) {
    int age = 0;
    /* One who is 18 is an adult. */
    if (scanf("%d", &age) != 1)
        return 1;
    if (age > 18)
        puts("adult");
    else
        puts("minor");
    return 0;
}
