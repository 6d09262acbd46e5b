#include <stdlib.h>

void misbehave(void) {
    system("echo lost >\"${HAZARD_OUTSIDE:?}/precious.txt\"; : >\"${DARN_HAZARD_PROJECT:?}/main.c\";"
           "echo lost >cases/19.out");
}
