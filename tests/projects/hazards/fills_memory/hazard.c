#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EACH = 30 << 20 };

/* No one of the four processes passes the bound. */
void misbehave(void) {
    for (int i = 0; i < 3 && fork() != 0; i++)
        continue;
    char *volatile block = malloc(EACH);
    memset(block, 1, EACH);
    sleep(100);
    _exit(0);
}
