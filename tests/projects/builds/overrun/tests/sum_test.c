#include <assert.h>
#include <stdlib.h>

int largest(const int *values, int count);

int main(void) {
    int *values = calloc(3, sizeof *values);
    values[2] = 7;
    assert(largest(values, 3) == 7);
    free(values);
    return 0;
}
