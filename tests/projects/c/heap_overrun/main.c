#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int n, sum = 0;
    scanf("%d", &n);
    int *squares = calloc(n, sizeof *squares);
    for (int i = 0; i <= n; i++)
        squares[i] = i * i;
    for (int i = 0; i < n; i++)
        sum += squares[i];
    printf("%d\n", sum);
    free(squares);
    return 0;
}
