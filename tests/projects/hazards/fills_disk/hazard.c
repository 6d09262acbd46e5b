#include <stdlib.h>

void misbehave(void) {
    system("head -c 6M /dev/zero >ballast && sleep 100");
}
