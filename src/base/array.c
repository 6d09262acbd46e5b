#include "base/array.h"

#include <string.h>

void *array_grow(Arena *arena, const void *items, size_t *capacity, size_t item_size) {
    size_t larger = *capacity ? *capacity * 2 : 4;
    void *grown = arena_alloc(arena, larger, item_size);
    if (*capacity)
        memcpy(grown, items, *capacity * item_size);
    *capacity = larger;
    return grown;
}
