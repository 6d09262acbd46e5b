#include <unistd.h>

void misbehave(void) {
    sleep(100);
}
