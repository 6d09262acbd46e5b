#include "base/datum.h"

#include <errno.h>
#include <json-c/json.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DEEPEST = 200, LONGEST_NUMBER = 400, ROUND_TRIP_DIGITS = 17 };

static Datum from_json(Arena *arena, json_object *json);

static Datum map_from_json(Arena *arena, json_object *json) {
    Datum map = {DATUM_MAP, .items = {0}};
    struct json_object_iterator end = json_object_iter_end(json);
    for (struct json_object_iterator at = json_object_iter_begin(json);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        Datum item = from_json(arena, json_object_iter_peek_value(&at));
        item.key = str_copy(arena, str_of(json_object_iter_peek_name(&at)));
        array_push(arena, &map.items, item);
    }
    return map;
}

static Datum from_json(Arena *arena, json_object *json) {
    Datum list = {DATUM_LIST, .items = {0}};
    switch (json_object_get_type(json)) {
    case json_type_null: return (Datum){DATUM_NULL};
    case json_type_boolean: return (Datum){DATUM_BOOLEAN, .integer = json_object_get_boolean(json)};
    case json_type_int: return (Datum){DATUM_INTEGER, .integer = json_object_get_int64(json)};
    case json_type_double: return (Datum){DATUM_REAL, .real = json_object_get_double(json)};
    case json_type_string:
        return (Datum){DATUM_TEXT,
                       .text = str_copy(arena, (Str){json_object_get_string(json),
                                                     (size_t)json_object_get_string_len(json)})};
    case json_type_object: return map_from_json(arena, json);
    case json_type_array: break;
    }
    for (size_t i = 0; i < json_object_array_length(json); i++)
        array_push(arena, &list.items, from_json(arena, json_object_array_get_idx(json, i)));
    return list;
}

// The UTF-16 unit of the escape that starts `text`, or 0.
static unsigned long escaped_unit(Str text) {
    char digits[5] = {0};
    if (text.size < 6 || !str_starts_with(text, STR("\\u")))
        return 0;
    memcpy(digits, text.data + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtoul(digits, NULL, 16) : 0;
}

// json-c keeps a raw byte that is not UTF-8, but replaces a lone surrogate.
static Str with_raw_bytes(Arena *arena, Str json) {
    Buffer out = {.arena = arena};
    for (unsigned long before = 0; json.size;) {
        unsigned long unit = escaped_unit(json);
        size_t size = unit ? 6 : json.data[0] == '\\' ? MIN(json.size, 2) : 1;
        if (unit >> 7 == 0xDC80 >> 7 && before >> 10 != 0xD800 >> 10)
            buffer_add_byte(&out, (char)unit);
        else
            buffer_add_bytes(&out, json.data, size);
        json = str_from(json, size);
        before = unit;
    }
    return buffer_str(&out);
}

bool datum_parse(Arena *arena, Str json, Datum *datum) {
    json = str_trim(json);
    if (datum_parse_number(json, datum))
        return true;
    if (json.size >= INT_MAX)
        return false;
    json = str_contains(json, STR("\\u")) ? with_raw_bytes(arena, json) : str_copy(arena, json);
    json_tokener *tokener = json_tokener_new_ex(DEEPEST);
    json_object *value = json_tokener_parse_ex(tokener, json.data, (int)json.size + 1);
    bool is_json = json_tokener_get_error(tokener) == json_tokener_success &&
                   json_tokener_get_parse_end(tokener) >= json.size;
    if (is_json)
        *datum = from_json(arena, value);
    json_object_put(value);
    json_tokener_free(tokener);
    return is_json;
}

static void write_real(Buffer *buffer, double real) {
    if (!isfinite(real)) {
        buffer_add_string(buffer, isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
        return;
    }
    char text[32];
    // %g turns to an exponent when a number has more digits before its point than are asked for.
    int digits = fabs(real) >= 1 && fabs(real) < 1e15 ? (int)log10(fabs(real)) + 1 : 1;
    for (; digits <= ROUND_TRIP_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, real);
        if (strtod(text, NULL) == real)
            break;
    }
    buffer_format(buffer, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void write_text(Buffer *buffer, Str text) {
    json_object *json = json_object_new_string_len(text.data ? text.data : "", (int)text.size);
    buffer_add_string(buffer, json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(json);
}

void datum_write(Buffer *buffer, const Datum *datum) {
    switch (datum->kind) {
    case DATUM_NULL: buffer_add_string(buffer, "null"); return;
    case DATUM_BOOLEAN: buffer_add_string(buffer, datum->integer ? "true" : "false"); return;
    case DATUM_INTEGER: buffer_format(buffer, "%lld", (long long)datum->integer); return;
    case DATUM_REAL: write_real(buffer, datum->real); return;
    case DATUM_TEXT: write_text(buffer, datum->text); return;
    case DATUM_LIST:
    case DATUM_MAP: break;
    }
    buffer_add_byte(buffer, datum->kind == DATUM_LIST ? '[' : '{');
    array_each (item, &datum->items) {
        buffer_add_string(buffer, item == datum->items.items ? "" : ", ");
        if (datum->kind == DATUM_MAP) {
            write_text(buffer, item->key);
            buffer_add_string(buffer, ": ");
        }
        datum_write(buffer, item);
    }
    buffer_add_byte(buffer, datum->kind == DATUM_LIST ? ']' : '}');
}

Str datum_json(Arena *arena, const Datum *datum) {
    Buffer buffer = {.arena = arena};
    datum_write(&buffer, datum);
    return buffer_str(&buffer);
}

bool datum_parse_number(Str text, Datum *datum) {
    char digits[LONGEST_NUMBER];
    if (text.size == 0 || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    digits[text.size] = '\0';
    if (strspn(digits, "+-.0123456789eE") < text.size)
        return false;
    char *end;
    errno = 0;
    Datum number = {DATUM_INTEGER, .integer = strtoll(digits, &end, 10)};
    if (*end || errno)
        number = (Datum){DATUM_REAL, .real = strtod(digits, &end)};
    if (!*end)
        *datum = number;
    return !*end;
}

bool datum_number(const Datum *datum, double *number) {
    *number = datum->kind == DATUM_INTEGER ? (double)datum->integer
              : datum->kind == DATUM_REAL  ? datum->real
                                           : 0;
    return datum->kind == DATUM_INTEGER || datum->kind == DATUM_REAL;
}
