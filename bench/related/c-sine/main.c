#include <stdio.h>

int main(void) {
    double x;
    scanf("%lf", &x);
    double term = x, sum = 0;
    for (int i = 1; i < 60; i += 2) {
        sum += term;
        term = -term * x * x / ((i + 1) * (i + 3));
    }
    printf("%.4f\n", sum);
    return 0;
}
