// Prints the total size of some files in whole mebibytes. Each size is given in bytes.
#include <stdio.h>

int main(void) {
    int total = 0;
    int files = 0;
    int size;
    while (scanf("%d", &size) == 1) {
        total += size;
        files++;
    }
    int mebibytes = (int)(total / (1024 * 1024));
    printf("%d files, %d MiB\n", files, mebibytes);
    return 0;
}
