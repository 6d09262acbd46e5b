#pragma once

// The slot before `slot` in a ring of `size` slots.
int ring_previous(int slot, int size);
