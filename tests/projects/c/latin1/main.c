#include <stdio.h>

int main(void) {
    int age = 0;
    /* À 18 ans on est majeur. */
    if (scanf("%d", &age) != 1)
        return 1;
    if (age > 18)
        puts("majeur, âgé");
    else
        puts("minor");
    return 0;
}
