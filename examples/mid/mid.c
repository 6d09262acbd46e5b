#include <stdio.h>

int main(void) {
    int x, y, z, m;
    if (scanf("%d%d%d", &x, &y, &z) != 3)
        return 1;
    m = z;
    if (y < z) {
        if (x < y)
            m = y;
        else if (x < z)
            m = y;
    } else {
        if (x > y)
            m = y;
        else if (x > z)
            m = x;
    }
    printf("%d\n", m);
    return 0;
}
