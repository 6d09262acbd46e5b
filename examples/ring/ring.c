#include "ring.h"

int ring_previous(int slot, int size) {
    if (slot == 0)
        return size;
    return slot - 1;
}
