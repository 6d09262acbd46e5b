#include "repair/literal.h"

#include "repair/operator.h"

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
        !str_is_one_of(callee_name(call), formatters))
        return false;
    size_t first = 1;
    while (call->kids[first]->kind != NODE_STRING)
        first++;
    return call->kids[first] == string;
}

bool literal_is_scanned(const Node *string) {
    return literal_is_format(string) && str_contains(callee_name(string->parent), STR("scan"));
}

static uint32_t skip_any(Str text, uint32_t at, const char *bytes) {
    while (at < text.size && strchr(bytes, text.data[at]))
        at++;
    return at;
}

Conversions literal_conversions(Arena *arena, const Node *string) {
    Conversions conversions = {0};
    Str text = str_slice(string->text, 0, literal_inside(string).end);
    size_t argument = node_index(string) + 1;
    for (uint32_t at = 0; at + 1 < text.size; at++) {
        if (text.data[at] != '%' || text.data[++at] == '%')
            continue;
        uint32_t kind = skip_any(text, at, "-+ #0123456789.*");
        uint32_t last = skip_any(text, kind, "hlLzjt");
        if (last == text.size)
            break;
        size_t set = text.data[last] == '[' ? str_find(str_from(text, last), STR("]")) : 0;
        uint32_t end = last + 1 + (set == STR_NOT_FOUND ? 0 : (uint32_t)set);
        bool has_star = str_contains(str_slice(text, at, kind), STR("*"));
        if (!has_star || !literal_is_scanned(string)) {
            argument += has_star;
            array_push(arena, &conversions, (Conversion){{at - 1, end}, {kind, end}, argument++});
        }
        at = end - 1;
    }
    return conversions;
}

bool text_has_digit(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] >= '0' && text.data[i] <= '9')
            return true;
    return false;
}
