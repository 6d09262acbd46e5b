#include <stdio.h>

int main(void) {
    int a, b;
    char sign;
    scanf("%d %c %d", &a, &sign, &b);
    if (sign == '+')
        printf("%d\n", a - b);
    else
        printf("%d\n", a / b);
    return 0;
}
