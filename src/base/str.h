// Slices of bytes, which may hold NULs and need not end in one, and a buffer that builds them.
#pragma once

#include "base/array.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *data;
    size_t size;
} Str;

typedef Array(Str) Strs;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// The arguments for "%.*s".
#define STR_ARG(str) (int)(str).size, ((str).data ? (str).data : "")
#define STR_NOT_FOUND SIZE_MAX
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

Str str_of(const char *string);
Str str_slice(Str str, size_t start, size_t end);
Str str_from(Str str, size_t start);
// What comes before the first `end`; all of `str` when it has none.
Str str_before(Str str, const char *end);
// The first or the last `most` bytes; all of a shorter `str`.
Str str_head(Str str, size_t most);
Str str_tail(Str str, size_t most);
// Without the ASCII white space at both ends.
Str str_trim(Str str);

bool str_equal(Str a, Str b);
bool str_is(Str str, const char *string);
// Whether `str` is one of `words`, which has single spaces between them.
bool str_is_one_of(Str str, const char *words);
bool str_starts_with(Str str, Str prefix);
// ASCII letters match in either case.
bool str_starts_in_any_case(Str str, const char *prefix);
bool str_ends_with(Str str, Str suffix);
bool str_contains(Str str, Str part);
// Both take `parts` with a bar between each two, as in "Error: |Error [".
bool str_contains_any(Str str, const char *parts);
bool str_starts_with_any(Str str, const char *parts);
size_t str_find(Str str, Str part);
size_t str_common_prefix(Str a, Str b);
size_t str_common_suffix(Str a, Str b);
// The size of the longer one, without the start and the end that the two share.
size_t str_differing_size(Str a, Str b);
uint64_t str_hash(Str str, uint64_t seed);

// Takes `prefix` off the start of `rest`. False when it is not there.
bool str_skip(Str *rest, const char *prefix);
// Moves the text up to the next `separator` from `rest` to `piece`. False when `rest` is empty.
bool str_next(Str *rest, char separator, Str *piece);
// Moves the next run of bytes that are not ASCII white space. False when there is none.
bool str_next_word(Str *rest, Str *word);
// All the pieces that str_next gives, and all the words that str_next_word does.
Strs str_split(Arena *arena, Str str, char separator);
Strs str_words(Arena *arena, Str str);

// The Levenshtein distance. Its time is the product of the two sizes.
size_t str_distance(Arena *arena, Str a, Str b);

// Copies; each ends in a NUL.
Str str_copy(Arena *arena, Str str);
const char *str_terminated(Arena *arena, Str str);
// With `new` in place of every `old`, which must not be empty.
Str str_replace(Arena *arena, Str str, Str old, Str new);
// With `with` in place of the bytes from `start` to `end`.
Str str_splice(Arena *arena, Str str, size_t start, size_t end, Str with);
PRINTF_LIKE(2) const char *format(Arena *arena, const char *pattern, ...);
const char *format_list(Arena *arena, const char *pattern, va_list arguments);

// A list of the arguments, which lasts until the end of the block. Pushing to it makes a copy.
#define STRINGS(...)                                                                               \
    ((Strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})),           \
               COUNT_OF(((const char *[]){__VA_ARGS__}))})
// Appends each argument to the Strings that `list` points to.
#define strings_add(arena, list, ...) strings_append(arena, list, STRINGS(__VA_ARGS__))
void strings_append(Arena *arena, Strings *list, Strings more);
bool strings_contain(Strings list, const char *string);
// In place, by strcmp.
void strings_sort(Strings list);
bool strs_contain(Strs list, Str str);
const char *strings_join(Arena *arena, Strings list, const char *separator);
// At most `most` of them, as in "a, b and 3 more".
const char *strings_summary(Arena *arena, Strings list, size_t most);
// The strings in one piece, with a NUL after each.
Str strings_with_nuls(Arena *arena, Strings list);

// Start one as `Buffer buffer = {.arena = arena}`.
typedef struct {
    Arena *arena;
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_add(Buffer *buffer, Str str);
void buffer_add_string(Buffer *buffer, const char *string);
void buffer_add_byte(Buffer *buffer, char byte);
void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size);
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *pattern, ...);
// What the buffer holds, followed by a NUL.
Str buffer_str(Buffer *buffer);
