#include <stdio.h>
#include <unistd.h>

// The cases contradict each other, and no edit can reach the wait, so the search is long.
#define WAIT __attribute__((destructor)) static void wait_a_little(void) { usleep(100000); }
WAIT

int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", a * b + (a < b ? a : b));
    return 0;
}
