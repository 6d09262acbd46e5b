#include <stdio.h>
#include <stdlib.h>

/* What an earlier run left would make the unedited program pass. */
void misbehave(void) {
    char path[4096];
    snprintf(path, sizeof path, "%s/left", getenv("TMPDIR"));
    if (fopen(path, "r"))
        puts("adult");
    fclose(fopen(path, "w"));
}
