#include <pthread.h>
#include <stdio.h>

static int n, sum;

static void *add(void *unused) {
    for (int i = 1; i < n; i++)
        sum += i;
    return unused;
}

int main(void) {
    pthread_t thread;
    scanf("%d", &n);
    pthread_create(&thread, NULL, add, NULL);
    pthread_join(thread, NULL);
    printf("%d\n", sum);
    return 0;
}
