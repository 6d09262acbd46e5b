#include "text/diff.h"

#include <ctype.h>
#include <string.h>

#include "text/align.h"
#include "text/quote.h"

enum { CONTEXT = 3 };

static void write_name(Buffer *out, const char *marker, const char *name) {
    buffer_add_string(out, marker);
    quote_write(out, str_of(name));
    // The tab tells patch(1) where a name with spaces ends.
    buffer_add_string(out, str_contains(str_of(name), STR(" ")) ? "\t\n" : "\n");
}

static void write_range(Buffer *out, char sign, size_t start, size_t count) {
    buffer_format(out, " %c%zu", sign, count ? start + 1 : start);
    if (count != 1)
        buffer_format(out, ",%zu", count);
}

static void write_lines(Buffer *out, char sign, Strs lines, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        buffer_add_byte(out, sign);
        buffer_add(out, lines.items[i]);
        if (!str_ends_with(lines.items[i], STR("\n")))
            buffer_add_string(out, "\n\\ No newline at end of file\n");
    }
}

static void write_hunk(Buffer *out, Strs before, Strs after, const LineChange *first,
                       const LineChange *last) {
    size_t above = MIN(first->old_start, CONTEXT);
    size_t below = MIN(before.count - last->old_end, CONTEXT);
    size_t done = first->old_start - above;
    size_t new_start = first->new_start - above;
    buffer_add_string(out, "@@");
    write_range(out, '-', done, last->old_end + below - done);
    write_range(out, '+', new_start, last->new_end + below - new_start);
    buffer_add_string(out, " @@\n");
    for (const LineChange *change = first; change <= last; change++) {
        write_lines(out, ' ', before, done, change->old_start);
        write_lines(out, '-', before, change->old_start, change->old_end);
        write_lines(out, '+', after, change->new_start, change->new_end);
        done = change->old_end;
    }
    write_lines(out, ' ', before, done, done + below);
}

void diff_write(Buffer *out, const char *path, Str before, Str after) {
    if (str_equal(before, after))
        return;
    Arena *scratch = arena_new();
    Strs old_lines = text_lines(scratch, before);
    Strs new_lines = text_lines(scratch, after);
    LineChanges changes = align_lines(scratch, old_lines, new_lines);
    write_name(out, "--- ", format(scratch, "a/%s", path));
    write_name(out, "+++ ", format(scratch, "b/%s", path));
    const LineChange *first = changes.items;
    array_each (change, &changes) {
        if (change == &array_last(&changes) ||
            change[1].old_start - change->old_end > CONTEXT + CONTEXT) {
            write_hunk(out, old_lines, new_lines, first, change);
            first = change + 1;
        }
    }
    arena_free(scratch);
}

static Span span_of_lines(Str bytes, Strs lines, size_t start, size_t end) {
    size_t from = start < lines.count ? (size_t)(lines.items[start].data - bytes.data) : bytes.size;
    size_t to = end < lines.count ? (size_t)(lines.items[end].data - bytes.data) : bytes.size;
    return (Span){(uint32_t)from, (uint32_t)to};
}

Splices diff_splices(Arena *arena, Str before, Str after) {
    Arena *scratch = arena_new();
    Strs old_lines = text_lines(scratch, before);
    Strs new_lines = text_lines(scratch, after);
    LineChanges changes = align_lines(scratch, old_lines, new_lines);
    Splices splices = {0};
    array_each (change, &changes) {
        Span removed = span_of_lines(before, old_lines, change->old_start, change->old_end);
        Span added = span_of_lines(after, new_lines, change->new_start, change->new_end);
        array_push(arena, &splices, (Splice){removed, span_text(after, added)});
    }
    arena_free(scratch);
    return splices;
}

static int class_of(char byte) {
    enum { ALONE, WORD, OPERATOR, LINE_END };
    if (isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte > 127)
        return WORD;
    if (byte == '\r' || byte == '\n')
        return LINE_END;
    return byte && strchr("+-*/%<>=!&|^?", byte) ? OPERATOR : ALONE;
}

static bool splits_token(Str text, size_t at) {
    if (at == 0 || at >= text.size)
        return false;
    if (text.data[at - 1] == '\n')
        return false;
    return class_of(text.data[at]) && class_of(text.data[at]) == class_of(text.data[at - 1]);
}

Splices diff_token_splices(Arena *arena, Str before, Str after) {
    Splices splices = diff_splices(arena, before, after);
    array_each (splice, &splices) {
        Str old = span_text(before, splice->span);
        Str new = splice->text;
        size_t start = str_common_prefix(old, new);
        while (splits_token(old, start) || splits_token(new, start))
            start--;
        size_t kept = str_common_suffix(str_from(old, start), str_from(new, start));
        while (kept && (splits_token(old, old.size - kept) || splits_token(new, new.size - kept)))
            kept--;
        *splice =
            (Splice){{splice->span.start + (uint32_t)start, splice->span.end - (uint32_t)kept},
                     str_slice(new, start, new.size - kept)};
    }
    return splices;
}
