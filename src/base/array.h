// One typed, growing array whose memory comes from an arena. A zeroed array is empty.
#pragma once

#include "base/arena.h"

#include <stdlib.h>

#define Array(T)                                                                                   \
    struct {                                                                                       \
        T *items; /* NOLINT(bugprone-macro-parentheses): T is a type */                            \
        size_t count, capacity;                                                                    \
    }

// Appends a value. Earlier pointers to items then point to a stale copy.
#define array_push(arena, array, ...)                                                              \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        if ((array)->count == (array)->capacity)                                                   \
            (array)->items =                                                                       \
                array_grow(arena, (array)->items, &(array)->capacity, sizeof pushed_);             \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

// Loops with `item` pointing to each item that the array held at the start.
// NOLINTBEGIN(bugprone-macro-parentheses): item is a name
#define array_each(item, array)                                                                    \
    for (__typeof__(&*(array)->items) item = (array)->items,                                       \
                                      item##_end = item ? item + (array)->count : NULL;            \
         item != item##_end; item++)
// NOLINTEND(bugprone-macro-parentheses)

// Appends the items of another array, which is evaluated once.
#define array_append(arena, array, ...)                                                            \
    do {                                                                                           \
        __typeof__(__VA_ARGS__) appended_ = __VA_ARGS__;                                           \
        for (size_t at_ = 0; at_ < appended_.count; at_++)                                         \
            array_push(arena, array, appended_.items[at_]);                                        \
    } while (0)

#define array_last(array) ((array)->items[(array)->count - 1])

// Not stable: `compare` must break every tie that matters.
#define array_sort(array, compare)                                                                 \
    do {                                                                                           \
        if ((array)->count > 1)                                                                    \
            qsort((array)->items, (array)->count, sizeof *(array)->items, compare);                \
    } while (0)

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof *(fixed))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
// Negative, zero or positive, as qsort wants.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

__attribute__((returns_nonnull)) void *array_grow(Arena *arena, const void *items, size_t *capacity,
                                                  size_t item_size);

// Zero-terminated strings: paths, names, arguments.
typedef Array(const char *) Strings;
typedef Array(size_t) Indexes;
