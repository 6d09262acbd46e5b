// Memory that is freed all at once. An arena belongs to one thread at a time.
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
// An arena for another thread, which is freed with its parent, or when that is reset.
Arena *arena_child(Arena *parent);
void arena_free(Arena *arena);

// Frees everything in the arena and keeps it ready for use.
void arena_reset(Arena *arena);

// Calls `release(owned)` when the arena is freed or reset, the latest first. This ties what a
// library allocates to the arena's lifetime.
void arena_own(Arena *arena, void *owned, void (*release)(void *owned));

// Returns zeroed memory for `count` items, aligned for any type. Ends the process when memory is
// exhausted.
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *from, size_t size);
// A block that is not zeroed, so that a large one costs memory only as far as it is written.
__attribute__((returns_nonnull)) void *arena_reserve(Arena *arena, size_t size);

// The bytes that the arena holds.
size_t arena_size(const Arena *arena);

#define NEW(arena, T) ((T *)arena_alloc(arena, 1, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, count, sizeof(T)))
