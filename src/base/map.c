// Open addressing with linear probing, at most half full.
#include "base/map.h"

typedef struct MapEntry {
    Str key; // its data is NULL in a free entry
    uint64_t hash;
    const void *value;
} MapEntry;

static MapEntry *find(const Map *map, Str key, uint64_t hash) {
    for (size_t at = hash;; at++) {
        MapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key.data || (entry->hash == hash && str_equal(entry->key, key)))
            return entry;
    }
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = NEW_ARRAY(arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key.data)
            *find(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

static MapEntry *find_or_add(Arena *arena, Map *map, Str key) {
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    uint64_t hash = str_hash(key, 0);
    MapEntry *entry = find(map, key, hash);
    if (!entry->key.data) {
        *entry = (MapEntry){.key = str_copy(arena, key), .hash = hash};
        map->count++;
    }
    return entry;
}

void *map_get(const Map *map, Str key) {
    return map->count ? (void *)find(map, key, str_hash(key, 0))->value : NULL;
}

void map_put(Arena *arena, Map *map, Str key, const void *value) {
    find_or_add(arena, map, key)->value = value;
}

bool map_add(Arena *arena, Map *map, Str key) {
    size_t before = map->count;
    MapEntry *entry = find_or_add(arena, map, key);
    if (map->count == before)
        return false;
    entry->value = entry->key.data;
    return true;
}

size_t map_count(Arena *arena, Map *map, Str key) {
    size_t *count = map_get(map, key);
    if (!count)
        map_put(arena, map, key, count = NEW(arena, size_t));
    return (*count)++;
}
