#include <signal.h>
#include <unistd.h>

void misbehave(void) {
    if (fork() != 0)
        return;
    setsid();
    signal(SIGTERM, SIG_IGN);
    if (fork() == 0)
        sleep(100);
    _exit(0);
}
