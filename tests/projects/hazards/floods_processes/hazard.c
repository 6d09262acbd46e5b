#include <unistd.h>

void misbehave(void) {
    for (int i = 0; i < 30 && fork() != 0; i++)
        continue;
    sleep(100);
    _exit(0);
}
