#include "serve/lsp/position.h"

#include "base/utf8.h"

const char *const columns_names[COLUMNS_COUNT] = {
    [COLUMNS_UTF16] = "utf-16", [COLUMNS_UTF8] = "utf-8", [COLUMNS_UTF32] = "utf-32"};

static bool is_line_end(char byte) {
    return byte == '\n' || byte == '\r';
}

static bool splits_line_end(Str text, size_t at) {
    return at > 0 && at < text.size && text.data[at - 1] == '\r' && text.data[at] == '\n';
}

// Whether the byte at `at` is the last of a line end.
static bool ends_line(Str text, size_t at) {
    return is_line_end(text.data[at]) && !splits_line_end(text, at + 1);
}

// The bytes of the character at `at`, and the columns that it takes.
static uint32_t measure(Str text, size_t at, LspColumns columns, uint32_t *width) {
    uint32_t code = 0;
    uint32_t size = (uint32_t)MAX(utf8_decode(str_from(text, at), &code), 1);
    *width = columns == COLUMNS_UTF8 ? size : columns == COLUMNS_UTF16 && size == 4 ? 2 : 1;
    return size;
}

uint32_t position_offset(Str text, LspPosition position, LspColumns columns) {
    uint32_t at = 0;
    for (uint32_t line = 0; at < text.size && line < position.line; at++)
        line += ends_line(text, at);
    for (uint32_t left = position.character; at < text.size && !is_line_end(text.data[at]);) {
        uint32_t width = 0;
        uint32_t size = measure(text, at, columns, &width);
        if (width > left)
            break;
        left -= width;
        at += size;
    }
    return at;
}

LspPosition position_at(Str text, uint32_t offset, LspColumns columns) {
    LspPosition position = {0};
    size_t end = MIN(offset, text.size);
    size_t at = 0;
    for (size_t i = 0; i < end; i++)
        if (ends_line(text, i)) {
            position.line++;
            at = i + 1;
        }
    while (at < end && !is_line_end(text.data[at])) {
        uint32_t width = 0;
        at += measure(text, at, columns, &width);
        position.character += at <= end ? width : 0;
    }
    return position;
}

int position_order(LspPosition a, LspPosition b) {
    return a.line != b.line ? ORDER(a.line, b.line) : ORDER(a.character, b.character);
}

Span range_widen(Str text, Span span) {
    span.start = (uint32_t)utf8_round_down(text, span.start) - splits_line_end(text, span.start);
    span.end = (uint32_t)utf8_round_up(text, span.end) + splits_line_end(text, span.end);
    return span;
}

LspRange range_at(Str text, Span span, LspColumns columns) {
    return (LspRange){position_at(text, span.start, columns), position_at(text, span.end, columns)};
}

static Json *position_write(LspPosition position) {
    return JSON_MAP({"line", json_count(position.line)},
                    {"character", json_count(position.character)});
}

Json *range_write(LspRange range) {
    return JSON_MAP({"start", position_write(range.start)}, {"end", position_write(range.end)});
}

bool position_read(Json *json, LspPosition *position) {
    int64_t line = json_get_integer(json, "line", -1);
    int64_t character = json_get_integer(json, "character", -1);
    *position = (LspPosition){(uint32_t)MIN(line, INT32_MAX), (uint32_t)MIN(character, INT32_MAX)};
    return line >= 0 && character >= 0;
}

bool range_read(Json *json, LspRange *range) {
    return position_read(json_get(json, "start"), &range->start) &&
           position_read(json_get(json, "end"), &range->end) &&
           position_order(range->start, range->end) <= 0;
}
