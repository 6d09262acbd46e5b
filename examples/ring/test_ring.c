#include "ring.h"

#include <assert.h>

int main(void) {
    assert(ring_previous(1, 4) == 0);
    assert(ring_previous(3, 4) == 2);
    assert(ring_previous(0, 4) == 3);
    assert(ring_previous(0, 9) == 8);
    return 0;
}
