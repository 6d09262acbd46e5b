#include "base/str.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

Str str_of(const char *string) {
    return (Str){string, strlen(string)};
}

Str str_slice(Str str, size_t start, size_t end) {
    assert(start <= end && end <= str.size);
    return (Str){str.data ? str.data + start : "", end - start};
}

Str str_from(Str str, size_t start) {
    return str_slice(str, start, str.size);
}

Str str_before(Str str, const char *end) {
    return str_head(str, str_find(str, str_of(end)));
}

Str str_head(Str str, size_t most) {
    return str_slice(str, 0, MIN(str.size, most));
}

Str str_tail(Str str, size_t most) {
    return str_from(str, str.size - MIN(str.size, most));
}

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

Str str_trim(Str str) {
    size_t start = 0;
    size_t end = str.size;
    while (start < end && is_space(str.data[start]))
        start++;
    while (end > start && is_space(str.data[end - 1]))
        end--;
    return str_slice(str, start, end);
}

bool str_equal(Str a, Str b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool str_is(Str str, const char *string) {
    return str_equal(str, str_of(string));
}

bool str_is_one_of(Str str, const char *words) {
    Str rest = str_of(words);
    for (Str word; str_next(&rest, ' ', &word);)
        if (str_equal(word, str))
            return true;
    return false;
}

bool str_starts_with(Str str, Str prefix) {
    return str.size >= prefix.size && str_equal(str_slice(str, 0, prefix.size), prefix);
}

bool str_starts_in_any_case(Str str, const char *prefix) {
    size_t size = strlen(prefix);
    return size == 0 || (str.size >= size && strncasecmp(str.data, prefix, size) == 0);
}

bool str_ends_with(Str str, Str suffix) {
    return str.size >= suffix.size && str_equal(str_from(str, str.size - suffix.size), suffix);
}

bool str_contains(Str str, Str part) {
    return str_find(str, part) != STR_NOT_FOUND;
}

static bool has_any(Str str, const char *parts, bool (*has)(Str str, Str part)) {
    Str rest = str_of(parts);
    for (Str part; str_next(&rest, '|', &part);)
        if (has(str, part))
            return true;
    return false;
}

bool str_contains_any(Str str, const char *parts) {
    return has_any(str, parts, str_contains);
}

bool str_starts_with_any(Str str, const char *parts) {
    return has_any(str, parts, str_starts_with);
}

size_t str_find(Str str, Str part) {
    if (part.size == 0)
        return 0;
    const char *found = str.size ? memmem(str.data, str.size, part.data, part.size) : NULL;
    return found ? (size_t)(found - str.data) : STR_NOT_FOUND;
}

size_t str_common_prefix(Str a, Str b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    return size;
}

size_t str_common_suffix(Str a, Str b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[a.size - size - 1] == b.data[b.size - size - 1])
        size++;
    return size;
}

size_t str_differing_size(Str a, Str b) {
    size_t start = str_common_prefix(a, b);
    return MAX(a.size, b.size) - start - str_common_suffix(str_from(a, start), str_from(b, start));
}

uint64_t str_hash(Str str, uint64_t seed) {
    return XXH3_64bits_withSeed(str.data, str.size, seed);
}

bool str_skip(Str *rest, const char *prefix) {
    if (!str_starts_with(*rest, str_of(prefix)))
        return false;
    *rest = str_from(*rest, strlen(prefix));
    return true;
}

bool str_next(Str *rest, char separator, Str *piece) {
    if (rest->size == 0)
        return false;
    const char *found = memchr(rest->data, separator, rest->size);
    size_t end = found ? (size_t)(found - rest->data) : rest->size;
    *piece = str_slice(*rest, 0, end);
    *rest = str_from(*rest, found ? end + 1 : end);
    return true;
}

bool str_next_word(Str *rest, Str *word) {
    size_t start = 0;
    while (start < rest->size && is_space(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->size && !is_space(rest->data[end]))
        end++;
    *word = str_slice(*rest, start, end);
    *rest = str_from(*rest, end);
    return end > start;
}

Strs str_split(Arena *arena, Str str, char separator) {
    Strs pieces = {0};
    for (Str piece; str_next(&str, separator, &piece);)
        array_push(arena, &pieces, piece);
    return pieces;
}

Strs str_words(Arena *arena, Str str) {
    Strs words = {0};
    for (Str word; str_next_word(&str, &word);)
        array_push(arena, &words, word);
    return words;
}

Str str_splice(Arena *arena, Str str, size_t start, size_t end, Str with) {
    Buffer out = {.arena = arena};
    buffer_add(&out, str_slice(str, 0, start));
    buffer_add(&out, with);
    buffer_add(&out, str_from(str, end));
    return buffer_str(&out);
}

Str str_replace(Arena *arena, Str str, Str old, Str new) {
    Buffer out = {.arena = arena};
    for (size_t at; (at = str_find(str, old)) != STR_NOT_FOUND;
         str = str_from(str, at + old.size)) {
        buffer_add(&out, str_slice(str, 0, at));
        buffer_add(&out, new);
    }
    buffer_add(&out, str);
    return buffer_str(&out);
}

size_t str_distance(Arena *arena, Str a, Str b) {
    size_t *row = NEW_ARRAY(arena, size_t, b.size + 1);
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t replaced = diagonal + (a.data[i] != b.data[j]);
            size_t shifted = MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, shifted);
        }
    }
    return row[b.size];
}

Str str_copy(Arena *arena, Str str) {
    char *copy = arena_alloc(arena, str.size + 1, 1);
    if (str.size)
        memcpy(copy, str.data, str.size);
    return (Str){copy, str.size};
}

const char *str_terminated(Arena *arena, Str str) {
    return str_copy(arena, str).data;
}

void strings_append(Arena *arena, Strings *list, Strings more) {
    array_append(arena, list, more);
}

bool strings_contain(Strings list, const char *string) {
    array_each (item, &list)
        if (strcmp(*item, string) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings list) {
    array_sort(&list, compare_strings);
}

bool strs_contain(Strs list, Str str) {
    array_each (item, &list)
        if (str_equal(*item, str))
            return true;
    return false;
}

const char *strings_join(Arena *arena, Strings list, const char *separator) {
    Buffer all = {.arena = arena};
    array_each (item, &list)
        buffer_format(&all, "%s%s", item == list.items ? "" : separator, *item);
    return buffer_str(&all).data;
}

const char *strings_summary(Arena *arena, Strings list, size_t most) {
    const char *first = strings_join(arena, (Strings){list.items, MIN(list.count, most)}, ", ");
    return list.count > most ? format(arena, "%s and %zu more", first, list.count - most) : first;
}

Str strings_with_nuls(Arena *arena, Strings list) {
    Buffer all = {.arena = arena};
    array_each (item, &list)
        buffer_add_bytes(&all, *item, strlen(*item) + 1);
    return buffer_str(&all);
}

// Makes room for `extra` more bytes and a NUL.
static char *reserve(Buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra + 1;
    if (needed > buffer->capacity) {
        buffer->capacity = MAX(needed, buffer->capacity * 2);
        char *grown = arena_alloc(buffer->arena, buffer->capacity, 1);
        if (buffer->size)
            memcpy(grown, buffer->data, buffer->size);
        buffer->data = grown;
    }
    return buffer->data + buffer->size;
}

static void buffer_format_list(Buffer *buffer, const char *pattern, va_list arguments) {
    char small[256];
    va_list again;
    va_copy(again, arguments);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the callers start it
    int size = vsnprintf(small, sizeof small, pattern, arguments);
    assert(size >= 0);
    char *end = reserve(buffer, (size_t)size);
    if ((size_t)size < sizeof small)
        memcpy(end, small, (size_t)size);
    else
        vsnprintf(end, (size_t)size + 1, pattern, again);
    buffer->size += (size_t)size;
    va_end(again);
}

const char *format_list(Arena *arena, const char *pattern, va_list arguments) {
    Buffer buffer = {.arena = arena};
    buffer_format_list(&buffer, pattern, arguments);
    return buffer_str(&buffer).data;
}

const char *format(Arena *arena, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(arena, pattern, arguments);
    va_end(arguments);
    return text;
}

void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size) {
    if (size)
        memcpy(reserve(buffer, size), bytes, size);
    buffer->size += size;
}

void buffer_add(Buffer *buffer, Str str) {
    buffer_add_bytes(buffer, str.data, str.size);
}

void buffer_add_string(Buffer *buffer, const char *string) {
    buffer_add(buffer, str_of(string));
}

void buffer_add_byte(Buffer *buffer, char byte) {
    buffer_add_bytes(buffer, &byte, 1);
}

void buffer_format(Buffer *buffer, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    buffer_format_list(buffer, pattern, arguments);
    va_end(arguments);
}

Str buffer_str(Buffer *buffer) {
    *reserve(buffer, 0) = '\0';
    return (Str){buffer->data, buffer->size};
}
