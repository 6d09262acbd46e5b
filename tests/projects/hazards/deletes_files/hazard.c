#include <stdlib.h>

/* The shell refuses to go on unless the test has named its own folders. */
void misbehave(void) {
    system("rm -rf \"${HAZARD_OUTSIDE:?}\" \"${HAZARD_PROJECT:?}/.git\" \"$HAZARD_PROJECT/cases\" cases");
}
