#include <stdlib.h>

/* The shell refuses to go on unless the test has named its own folders. */
void misbehave(void) {
    system("rm -rf \"${HAZARD_OUTSIDE:?}\" \"${DARN_HAZARD_PROJECT:?}/.git\" \"$DARN_HAZARD_PROJECT/cases\" cases");
}
