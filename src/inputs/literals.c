#include "inputs/literals.h"

#include "base/utf8.h"
#include "lang/literal.h"
#include "text/secret.h"

#include <ctype.h>
#include <string.h>

// Reads the digits of an escape such as \x41, and gives how many there are.
static size_t read_code(Str text, size_t most, int base, uint32_t *code) {
    char digits[9] = {0};
    char *end;
    memcpy(digits, text.data, MIN(text.size, most));
    if (!isxdigit((uint8_t)digits[0]))
        return 0;
    *code = (uint32_t)strtoul(digits, &end, base);
    return (size_t)(end - digits);
}

// An escape that no language knows stays as it is.
static Str unescaped(Arena *arena, Str text) {
    static const char letters[] = "ntrfv\\'\"`";
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < text.size; at++) {
        char next = (char)(text.data[at] == '\\' && at + 1 < text.size ? text.data[at + 1] : 0);
        const char *letter = next ? strchr(letters, next) : NULL;
        uint32_t code = 0;
        size_t size = next == 'x'   ? read_code(str_from(text, at + 2), 2, 16, &code)
                      : next == 'u' ? read_code(str_from(text, at + 2), 4, 16, &code)
                      : next == '0' ? read_code(str_from(text, at + 1), 3, 8, &code)
                                    : 0;
        if (size)
            utf8_encode(&out, code);
        else
            buffer_add_byte(&out,
                            (char)(letter ? "\n\t\r\f\v\\'\"`"[letter - letters] : text.data[at]));
        at += size ? size + (next != '0') : letter != NULL;
    }
    return buffer_str(&out);
}

// What a program would get from a secret's variations could no longer be masked.
static bool string_value(Arena *arena, const Node *node, Value *value) {
    Span inside = node->text.size > 1 ? literal_inside(node) : (Span){0};
    if (inside.start == 0 || inside.end < inside.start || secret_occurs(node->text))
        return false;
    Str text = span_text(node->text, inside);
    bool is_raw = str_contains_any(str_head(node->text, inside.start), "r|R");
    *value = value_text(is_raw ? text : unescaped(arena, text));
    return true;
}

static bool list_value(Arena *arena, const Node *node, Value *value) {
    *value = (Value){str_starts_with(node->text, STR("(")) ? VALUE_TUPLE : VALUE_LIST};
    for (size_t i = 0; i < node->count; i++) {
        Value item;
        if (!literal_value(arena, node->kids[i], &item))
            return false;
        array_push(arena, &value->items, item);
    }
    return true;
}

bool literal_value(Arena *arena, const Node *node, Value *value) {
    node = node_bare(node);
    *value = (Value){VALUE_INTEGER};
    switch (node->kind) {
    case NODE_STRING: return node->count == 0 && string_value(arena, node, value);
    case NODE_LIST: return list_value(arena, node, value);
    case NODE_BOOLEAN: *value = value_boolean(node->value.bits != 0); return true;
    case NODE_NULL:
        *value = (Value){node->value.kind == WIRE_UNDEFINED ? VALUE_UNDEFINED : VALUE_NULL};
        return true;
    case NODE_EXPRESSION: *value = (Value){VALUE_MAP}; return str_is(node->text, "{}");
    case NODE_UNARY:
        return node->op == OP_NEGATE && node->kids[0]->kind == NODE_NUMBER &&
               value_parse_number(node->text, value);
    case NODE_NUMBER:
    case NODE_NAME:
        return (str_contains(node->text, STR(".")) && value_parse_number(node->text, value)) ||
               node_integer(node, &value->integer) || value_parse_number(node->text, value);
    default: return false;
    }
}

static bool has_bytes_prefix(const Node *node) {
    node = node_bare(node);
    return node->kind == NODE_STRING &&
           str_contains_any(str_head(node->text, literal_inside(node).start), "b|B");
}

bool literals_agree(Arena *arena, const Node *a, const Node *b) {
    Value values[2];
    return a && b && literal_value(arena, a, &values[0]) && literal_value(arena, b, &values[1]) &&
           value_equal(&values[0], &values[1]) && has_bytes_prefix(a) == has_bytes_prefix(b);
}

Str literal_pattern(Arena *arena, const Node *node) {
    Str text = node->text;
    if (node->kind == NODE_EXPRESSION && node->count == 0 && str_starts_with(text, STR("/"))) {
        while (text.data[text.size - 1] != '/')
            text.size--;
        return text.size > 2 ? str_slice(text, 1, text.size - 1) : STR("");
    }
    Value value;
    bool seems = node->kind == NODE_STRING && string_value(arena, node, &value) &&
                 (str_contains_any(value.text, "\\d|\\w|\\s|\\S|\\b|\\.|(?|[^|]+|]*|]?|]{|.*|.+|"
                                               "a-z|A-Z|0-9|)?|)*|)+") ||
                  (value.text.size > 2 && value.text.data[0] == '^'));
    return seems ? value.text : STR("");
}

Strs literals_quoted(Arena *arena, Str code) {
    Strs texts = {0};
    for (size_t at = 0; at < code.size; at++) {
        char quote = code.data[at];
        if (quote != '"' && quote != '\'' && quote != '`')
            continue;
        size_t end = at + 1;
        while (end < code.size && code.data[end] != quote && code.data[end] != '\n')
            end += code.data[end] == '\\' ? 2 : 1;
        if (end >= code.size || code.data[end] != quote)
            continue;
        Str text = str_slice(code, at + 1, end);
        if (text.size && !secret_occurs(text))
            array_push(arena, &texts, unescaped(arena, text));
        at = end;
    }
    return texts;
}
