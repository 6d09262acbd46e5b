#include <stdio.h>

void misbehave(void) {
    static char block[1 << 16];
    for (int i = 0; i < 256; i++)
        fwrite(block, 1, sizeof block, i % 2 ? stdout : stderr);
}
