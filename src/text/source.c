#include "text/source.h"

#include <assert.h>
#include <string.h>

// An insertion goes before a replacement that starts at the same offset.
static int compare_splices(const void *left, const void *right) {
    const Splice *a = *(const Splice *const *)left;
    const Splice *b = *(const Splice *const *)right;
    if (a->span.start != b->span.start)
        return ORDER(a->span.start, b->span.start);
    return a->span.end != b->span.end ? ORDER(a->span.end, b->span.end) : ORDER(a, b);
}

bool splices_apply(Arena *arena, Str bytes, Splices splices, Str *result) {
    Array(const Splice *) sorted = {0};
    size_t most = bytes.size + 1;
    array_each (splice, &splices) {
        assert(splice->span.start <= splice->span.end && splice->span.end <= bytes.size);
        array_push(arena, &sorted, splice);
        most += splice->text.size;
    }
    array_sort(&sorted, compare_splices);

    Buffer out = {.arena = arena, .data = arena_alloc(arena, most, 1), .capacity = most};
    size_t done = 0;
    array_each (each, &sorted) {
        const Splice *splice = *each;
        if (splice->span.start < done)
            return false;
        buffer_add(&out, str_slice(bytes, done, splice->span.start));
        buffer_add(&out, splice->text);
        done = splice->span.end;
    }
    buffer_add(&out, str_from(bytes, done));
    *result = buffer_str(&out);
    return true;
}

Strs text_lines(Arena *arena, Str bytes) {
    size_t count = 0;
    for (Str rest = bytes, line; str_next(&rest, '\n', &line);)
        count++;
    Strs lines = {NEW_ARRAY(arena, Str, count), 0, count};
    while (bytes.size) {
        const char *newline = memchr(bytes.data, '\n', bytes.size);
        size_t size = newline ? (size_t)(newline - bytes.data) + 1 : bytes.size;
        array_push(arena, &lines, str_slice(bytes, 0, size));
        bytes = str_from(bytes, size);
    }
    return lines;
}

Str text_without_newline(Str line) {
    if (str_ends_with(line, STR("\r\n")))
        line.size -= 2;
    else if (str_ends_with(line, STR("\n")))
        line.size--;
    return line;
}

uint32_t text_line_number(Str bytes, uint32_t offset) {
    assert(offset <= bytes.size);
    uint32_t line = 1;
    for (uint32_t at = 0; at < offset; at++)
        line += bytes.data[at] == '\n';
    return line;
}

static uint32_t line_start(Str bytes, uint32_t offset) {
    assert(offset <= bytes.size);
    const char *before = offset ? memrchr(bytes.data, '\n', offset) : NULL;
    return before ? (uint32_t)(before - bytes.data) + 1 : 0;
}

Span text_line_at(Str bytes, uint32_t offset) {
    size_t rest = MIN(str_find(str_from(bytes, offset), STR("\n")), bytes.size - offset);
    Span line = {line_start(bytes, offset), offset + (uint32_t)rest};
    if (line.end < bytes.size && line.end > line.start && bytes.data[line.end - 1] == '\r')
        line.end--;
    return line;
}

Str text_indent_at(Str bytes, uint32_t offset) {
    Str line = str_from(bytes, line_start(bytes, offset));
    size_t size = 0;
    while (size < line.size && (line.data[size] == ' ' || line.data[size] == '\t'))
        size++;
    return str_slice(line, 0, size);
}

Str text_newline_at(Str bytes, uint32_t offset) {
    Span line = text_line_at(bytes, offset);
    bool crlf = line.end < bytes.size ? bytes.data[line.end] == '\r'
                                      : str_ends_with(str_slice(bytes, 0, line.start), STR("\r\n"));
    return crlf ? STR("\r\n") : STR("\n");
}
