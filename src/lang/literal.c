#include "lang/literal.h"

#include "lang/language.h"

#include <string.h>

static char quote_of(const Node *string) {
    return string->text.data[string->text.size - 1];
}

Span literal_inside(const Node *string) {
    Str text = string->text;
    char quote = quote_of(string);
    const char *first = memchr(text.data, quote, text.size - 1);
    if (!first)
        return (Span){0};
    uint32_t start = (uint32_t)(first - text.data);
    bool is_triple = text.size - start >= 6 && first[1] == quote && first[2] == quote;
    uint32_t width = is_triple ? 3 : 1;
    return (Span){start + width, (uint32_t)text.size - width};
}

Str literal_escape(Arena *arena, const Node *string, Str text) {
    static const char special[] = "\n\t\r";
    bool is_format = literal_is_format(string);
    Buffer escaped = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        const char *named = memchr(special, byte, sizeof special - 1);
        if (named)
            buffer_format(&escaped, "\\%c", "ntr"[named - special]);
        else if (byte == '\\' || byte == quote_of(string))
            buffer_format(&escaped, "\\%c", byte);
        else if (byte == '%' && is_format)
            buffer_add_string(&escaped, "%%");
        else
            buffer_add_byte(&escaped, (char)((unsigned char)byte < ' ' ? '?' : byte));
    }
    return buffer_str(&escaped);
}

const Node *literal_with(Maker maker, const Node *string, Span span, Str text) {
    Buffer changed = {.arena = maker.arena};
    buffer_add(&changed, str_slice(string->text, 0, span.start));
    buffer_add(&changed, text);
    buffer_add(&changed, str_from(string->text, span.end));
    return make_leaf(maker, NODE_STRING, buffer_str(&changed));
}

bool literal_is_format(const Node *string) {
    const Node *call = string->parent;
    const char *formatters = string->unit->language->syntax->formatters;
    if (string->kind != NODE_STRING || !call || call->kind != NODE_CALL || !formatters ||
        !str_is_one_of(node_callee_name(call), formatters))
        return false;
    size_t first = 1;
    while (call->kids[first]->kind != NODE_STRING)
        first++;
    return call->kids[first] == string;
}

bool literal_is_scanned(const Node *string) {
    return literal_is_format(string) &&
           str_is_one_of(node_callee_name(string->parent), string->unit->language->idioms.scanners);
}

bool text_has_digit(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] >= '0' && text.data[i] <= '9')
            return true;
    return false;
}
