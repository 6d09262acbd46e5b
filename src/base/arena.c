// A list of chunks, filled from the newest. Under AddressSanitizer, the bytes between allocations
// stay poisoned, so that an overrun is caught as it would be with malloc.
#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __has_feature
#define __has_feature(name) 0 // NOLINT(bugprone-reserved-identifier): clang's own
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 1 << 20, EXIT_SOFTWARE = 70 };

typedef struct Chunk {
    struct Chunk *older;
    size_t size, used;
    alignas(max_align_t) char bytes[];
} Chunk;

typedef struct Owned {
    struct Owned *older;
    void *pointer;
    void (*release)(void *pointer);
} Owned;

struct Arena {
    Chunk *newest;
    Owned *owned;
    size_t size;
    Arena *child, *sibling;
};

static _Noreturn void out_of_memory(void) {
    fputs("darn: out of memory\n", stderr);
    _Exit(EXIT_SOFTWARE);
}

static void free_chunks(Chunk *chunk) {
    while (chunk) {
        Chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

static Chunk *add_chunk(Arena *arena, size_t needed) {
    size_t size = arena->size < FIRST_CHUNK     ? FIRST_CHUNK
                  : arena->size < LARGEST_CHUNK ? arena->size
                                                : LARGEST_CHUNK;
    if (size < needed)
        size = needed;
    Chunk *chunk = malloc(sizeof(Chunk) + size);
    if (!chunk)
        out_of_memory();
    *chunk = (Chunk){.older = arena->newest, .size = size};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, size);
    arena->newest = chunk;
    arena->size += size;
    return chunk;
}

void *arena_reserve(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 2)
        out_of_memory();
    size_t padded = (size + GAP + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    Chunk *chunk = arena->newest;
    if (!chunk || chunk->size - chunk->used < padded)
        chunk = add_chunk(arena, padded);
    void *start = chunk->bytes + chunk->used;
    chunk->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    return start;
}

Arena *arena_new(void) {
    Arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        out_of_memory();
    return arena;
}

Arena *arena_child(Arena *parent) {
    Arena *child = arena_new();
    child->sibling = parent->child;
    return parent->child = child;
}

void arena_own(Arena *arena, void *owned, void (*release)(void *owned)) {
    arena->owned = arena_copy(arena, &(Owned){arena->owned, owned, release}, sizeof(Owned));
}

static void free_dependants(Arena *arena) {
    while (arena->child) {
        Arena *child = arena->child;
        arena->child = child->sibling;
        arena_free(child);
    }
    for (; arena->owned; arena->owned = arena->owned->older)
        arena->owned->release(arena->owned->pointer);
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    free_dependants(arena);
    free_chunks(arena->newest);
    free(arena);
}

void arena_reset(Arena *arena) {
    free_dependants(arena);
    Chunk *kept = arena->newest;
    if (!kept)
        return;
    free_chunks(kept->older);
    kept->older = NULL;
    kept->used = 0;
    ASAN_POISON_MEMORY_REGION(kept->bytes, kept->size);
    arena->size = kept->size;
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        out_of_memory();
    return memset(arena_reserve(arena, total), 0, total);
}

void *arena_copy(Arena *arena, const void *from, size_t size) {
    void *copy = arena_reserve(arena, size);
    return size ? memcpy(copy, from, size) : copy;
}

size_t arena_size(const Arena *arena) {
    return arena->size;
}
