#include <signal.h>

void misbehave(void) {
    kill(0, SIGKILL);
}
