#include <stdio.h>

int main(void) {
    putchar(getchar() > '1' ? 'y' : 'n');
}
