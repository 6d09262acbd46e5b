// Counts the primes up to a limit of at most 1,000,000.
#include <stdio.h>

static char composite[100001];

int main(void) {
    int limit, primes = 0;
    if (scanf("%d", &limit) != 1 || limit > 1000000)
        return 1;
    for (int n = 2; n <= limit; n++) {
        if (composite[n])
            continue;
        primes++;
        for (int multiple = 2 * n; multiple <= limit; multiple += n)
            composite[multiple] = 1;
    }
    printf("%d\n", primes);
    return 0;
}
