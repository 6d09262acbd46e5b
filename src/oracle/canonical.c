#include "oracle/canonical.h"

#include <json-c/json.h>
#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

static void add_value(Buffer *out, json_object *value);

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_members(Buffer *out, json_object *object) {
    Strings keys = {0};
    struct json_object_iterator end = json_object_iter_end(object);
    for (struct json_object_iterator at = json_object_iter_begin(object);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        array_push(out->arena, &keys, json_object_iter_peek_name(&at));
    array_sort(&keys, by_text);
    array_each (key, &keys) {
        json_object *name = json_object_new_string(*key);
        buffer_add_string(out, key == keys.items ? "" : ",");
        add_value(out, name);
        buffer_add_byte(out, ':');
        add_value(out, json_object_object_get(object, *key));
        json_object_put(name);
    }
}

static bool is_whole(double real) {
    return fabs(real) < 0x1p63 && real == trunc(real);
}

// What JSON lacks is spelt as Python and JavaScript do.
static void add_real(Buffer *out, double real) {
    if (!isfinite(real)) {
        buffer_add_string(out, isnan(real) ? "NaN" : real < 0 ? "-Infinity" : "Infinity");
        return;
    }
    if (!is_whole(real))
        real = strtod(format(out->arena, "%.12g", real), NULL);
    buffer_format(out, is_whole(real) ? "%.0f" : "%.12g", real + 0.0); // -0 becomes 0
}

static void add_value(Buffer *out, json_object *value) {
    if (json_object_is_type(value, json_type_object)) {
        buffer_add_byte(out, '{');
        add_members(out, value);
        buffer_add_byte(out, '}');
    } else if (json_object_is_type(value, json_type_array)) {
        buffer_add_byte(out, '[');
        for (size_t i = 0; i < json_object_array_length(value); i++) {
            buffer_add_string(out, i ? "," : "");
            add_value(out, json_object_array_get_idx(value, i));
        }
        buffer_add_byte(out, ']');
    } else if (json_object_is_type(value, json_type_double)) {
        add_real(out, json_object_get_double(value));
    } else {
        buffer_add_string(out,
                          json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
    }
}

// json-c silently clamps a whole number that needs more than 64 bits.
static bool has_huge_number(Str text) {
    enum { SAFE_DIGITS = 18 };
    size_t digits = 0;
    for (size_t at = 0; at < text.size && digits <= SAFE_DIGITS; at++) {
        bool is_fraction = at > digits && text.data[at - digits - 1] == '.';
        digits = text.data[at] >= '0' && text.data[at] <= '9' && !is_fraction ? digits + 1 : 0;
    }
    return digits > SAFE_DIGITS;
}

static Str without_spaces(Arena *arena, Str json) {
    Buffer out = {.arena = arena};
    bool in_string = false;
    for (size_t at = 0; at < json.size; at++) {
        size_t size = in_string && json.data[at] == '\\' ? 2 : 1;
        in_string ^= json.data[at] == '"';
        if (in_string || (unsigned char)json.data[at] > ' ')
            buffer_add(&out, str_slice(json, at, at + size));
        at += size - 1;
    }
    return buffer_str(&out);
}

// The caller releases `*value`.
static bool parse(Arena *arena, Str text, int flags, json_object **value) {
    text = str_copy(arena, str_trim(text));
    json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);
    json_tokener_set_flags(tokener, flags);
    *value = json_tokener_parse_ex(tokener, text.data, (int)text.size + 1);
    bool is_json = json_tokener_get_error(tokener) == json_tokener_success &&
                   json_tokener_get_parse_end(tokener) >= text.size;
    json_tokener_free(tokener);
    return is_json;
}

bool canonical_json(Arena *arena, Str text, Str *canonical) {
    json_object *value;
    bool is_json = parse(arena, text, 0, &value);
    if (is_json) {
        Buffer out = {.arena = arena};
        add_value(&out, value);
        *canonical = has_huge_number(text) ? without_spaces(arena, text) : buffer_str(&out);
    }
    json_object_put(value);
    return is_json;
}

// Even when strict, json-c takes a key in single quotes.
Str canonical_strict_json(Arena *arena, Str text) {
    json_object *value;
    bool is_strict =
        parse(arena, text, JSON_TOKENER_STRICT, &value) && !str_contains(text, STR("':"));
    json_object_put(value);
    if (is_strict || has_huge_number(text))
        return text;
    if (parse(arena, text, 0, &value))
        text = str_copy(
            arena, str_of(json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE)));
    json_object_put(value);
    return text;
}
