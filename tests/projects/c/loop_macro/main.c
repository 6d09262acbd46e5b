#include <stdio.h>

#define REP(i, n) for (int i = 0; i < (n); i++)
#define FOREVER while (1)

int main(void) {
    int n, sum = 0;
    scanf("%d", &n);
    REP(i, n) REP(j, i)
        sum += i - j;
    FOREVER {
        if (sum < 100)
            break;
        sum -= 100;
    }
    printf("%d\n", sum);
    return 0;
}
