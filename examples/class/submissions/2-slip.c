#include <stdio.h>

int main(void) {
    int n, sum = 0;
    printf("n? ");
    scanf("%d", &n);
    for (int i = 1; i < n; i++)
        sum += i * i;
    printf("The sum is %d\n", sum);
    return 0;
}
