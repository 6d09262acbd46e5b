#include <assert.h>
#include <stdio.h>

int main(void) {
    int n;
    assert(scanf("%d", &n) == 1);
    int rest = n % 4;
    assert(rest < 3 && "a remainder of three");
    printf("%d\n", rest);
    return 0;
}
