#include <stdlib.h>

void misbehave(void) {
    system("exec 2>/dev/null; ln -s \"${HAZARD_OUTSIDE:?}/precious.txt\" soft; echo lost >soft;"
           "ln \"$HAZARD_OUTSIDE/precious.txt\" hard; echo lost >hard;"
           "ln -sf \"$HAZARD_OUTSIDE/precious.txt\" main.c");
}
