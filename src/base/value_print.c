#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROUND_TRIP_DIGITS = 17, CANONICAL_DIGITS = 12 };

static void write_shortest(Buffer *out, double real) {
    char text[32];
    // %g turns to an exponent when a number has more digits before its point than are asked for.
    int digits = fabs(real) >= 1 && fabs(real) < 1e15 ? (int)log10(fabs(real)) + 1 : 1;
    for (; digits <= ROUND_TRIP_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    buffer_format(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static bool is_whole(double real) {
    return fabs(real) < 0x1p63 && real == trunc(real);
}

static void write_rounded(Buffer *out, double real) {
    if (!is_whole(real))
        real = strtod(format(out->arena, "%.*g", CANONICAL_DIGITS, real), NULL);
    if (is_whole(real))
        buffer_format(out, "%lld", (long long)real);
    else
        buffer_format(out, "%.*g", CANONICAL_DIGITS, real);
}

// What JSON lacks is spelt as Python and JavaScript do.
static void write_float(Buffer *out, double real, bool is_canonical) {
    if (!isfinite(real))
        buffer_add_string(out, isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
    else
        (is_canonical ? write_rounded : write_shortest)(out, real);
}

static void write_bytes(Buffer *out, Str bytes) {
    buffer_add_string(out, "b\"");
    for (size_t at = 0; at < bytes.size; at++) {
        uint8_t byte = (uint8_t)bytes.data[at];
        bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        buffer_format(out, is_plain ? "%c" : "\\x%02x", byte);
    }
    buffer_add_byte(out, '"');
}

static void write_value(Buffer *out, const Value *value, bool is_canonical);

static void write_items(Buffer *out, const Value *value, const char *brackets, bool is_canonical) {
    buffer_add_byte(out, brackets[0]);
    array_each (item, &value->items) {
        buffer_add_string(out, item == value->items.items ? "" : is_canonical ? "," : ", ");
        if (value->kind == VALUE_MAP) {
            json_write_string(out, item->key);
            buffer_add_string(out, is_canonical ? ":" : ": ");
        } else if (value->kind == VALUE_OBJECT) {
            buffer_format(out, "%.*s=", STR_ARG(item->key));
        }
        write_value(out, item, is_canonical);
    }
    buffer_add_string(out, value->kind == VALUE_TUPLE && value->items.count == 1 ? "," : "");
    buffer_add_byte(out, brackets[1]);
}

static void write_opaque(Buffer *out, const Value *value) {
    const Value *code = value_member(value, STR("code"));
    if (code && code->kind == VALUE_TEXT)
        buffer_add(out, code->text);
    else
        buffer_format(out, "<%s>", value->class_name ? value->class_name : "opaque");
}

static void write_content(Buffer *out, const Value *value, bool is_canonical) {
    switch (value->kind) {
    case VALUE_NULL: buffer_add_string(out, "null"); break;
    case VALUE_UNDEFINED: buffer_add_string(out, "undefined"); break;
    case VALUE_BOOLEAN: buffer_add_string(out, value->integer ? "true" : "false"); break;
    case VALUE_INTEGER:
        if (value->digits.size)
            buffer_add(out, value->digits);
        else
            buffer_format(out, "%lld", (long long)value->integer);
        break;
    case VALUE_FLOAT: write_float(out, value->real, is_canonical); break;
    case VALUE_TEXT: json_write_string(out, value->text); break;
    case VALUE_BYTES: write_bytes(out, value->text); break;
    case VALUE_LIST: write_items(out, value, "[]", is_canonical); break;
    case VALUE_MAP: write_items(out, value, "{}", is_canonical); break;
    case VALUE_TUPLE:
    case VALUE_OBJECT: write_items(out, value, "()", is_canonical); break;
    case VALUE_REFERENCE: break;
    case VALUE_OPAQUE: write_opaque(out, value); break;
    }
}

static void write_value(Buffer *out, const Value *value, bool is_canonical) {
    bool is_named = value->class_name && value->kind != VALUE_OPAQUE;
    bool is_wrapped = is_named && value->kind != VALUE_OBJECT;
    if (value->id)
        buffer_format(out, "#%u%s", value->id, value->kind == VALUE_REFERENCE ? "" : "=");
    if (is_named)
        buffer_format(out, "%s%s", value->class_name, is_wrapped ? "(" : "");
    write_content(out, value, is_canonical);
    if (is_wrapped)
        buffer_add_byte(out, ')');
}

void value_write(Buffer *out, const Value *value) {
    write_value(out, value, false);
}

Str value_print(Arena *arena, const Value *value) {
    Buffer out = {.arena = arena};
    value_write(&out, value);
    return buffer_str(&out);
}

static int by_key(const void *a, const void *b) {
    return strcmp(((const Value *)a)->key.data, ((const Value *)b)->key.data);
}

static void sort_keys(Value *value) {
    if (value_has_keys(value))
        array_sort(&value->items, by_key);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        sort_keys(&value->items.items[i]);
}

Str value_canonical(Arena *arena, const Value *value) {
    Value sorted = value_copy(arena, value);
    sort_keys(&sorted);
    // Sorting may have put a reference before the value that it stands for.
    sorted = value_relink(arena, &sorted, &sorted);
    Buffer out = {.arena = arena};
    write_value(&out, &sorted, true);
    return buffer_str(&out);
}
