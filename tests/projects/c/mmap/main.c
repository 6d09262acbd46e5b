#include <stdio.h>
#include <sys/mman.h>

int main(void) {
    int *cell = mmap(NULL, 64 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int n; scanf("%d", &n) == 1;)
        *cell -= n;
    printf("%d\n", *cell);
    return 0;
}
