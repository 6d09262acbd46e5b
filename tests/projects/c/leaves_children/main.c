#include <stdio.h>
#include <unistd.h>

// No edit can reach a macro's body, so no candidate forks without end.
#define LEAVE_A_CHILD                                                                              \
    __attribute__((destructor)) static void leave(void) {                                          \
        fflush(stdout);                                                                            \
        if (fork() == 0) {                                                                         \
            setsid();                                                                              \
            sleep(100);                                                                            \
            _exit(0);                                                                              \
        }                                                                                          \
    }
LEAVE_A_CHILD

int main(void) {
    int age;
    scanf("%d", &age);
    puts(age > 18 ? "adult" : "minor");
    return 0;
}
