// A hash map from bytes to pointers. A zeroed map is empty. Keys are copied into the arena.
#pragma once

#include "base/str.h"

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

// The bytes of a variable that has no padding, as a key.
#define KEY_OF(variable) ((Str){(const char *)&(variable), sizeof(variable)})

// The value under `key`, or NULL.
void *map_get(const Map *map, Str key);
void map_put(Arena *arena, Map *map, Str key, const void *value);

// Uses the map as a set: adds `key`, and says whether it was new.
bool map_add(Arena *arena, Map *map, Str key);
// Uses the map to count: says how often `key` was counted before.
size_t map_count(Arena *arena, Map *map, Str key);
