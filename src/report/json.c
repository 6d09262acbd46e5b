#include "report/json.h"

#include "report/printable.h"
#include "text/encoding.h"
#include "text/secret.h"

#include <assert.h>
#include <json-c/json.h>
#include <json-c/json_visit.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

// json-c returns NULL only when memory is exhausted.
static Json *made(Json *json) {
    assert(json);
    return json;
}

static const char *short_escape(char byte) {
    switch (byte) {
    case '"': return "\\\"";
    case '\\': return "\\\\";
    case '\n': return "\\n";
    case '\r': return "\\r";
    case '\t': return "\\t";
    default: return NULL;
    }
}

// json-c's own writer copies bytes that are not UTF-8, which makes the JSON invalid.
static int write_string(Json *json, struct printbuf *out, int level, int flags) {
    (void)level;
    (void)flags;
    Str rest = {json_object_get_string(json), (size_t)json_object_get_string_len(json)};
    int written = printbuf_strappend(out, "\"");
    while (rest.size && written >= 0) {
        uint32_t code;
        size_t size = utf8_decode(rest, &code);
        if (short_escape(rest.data[0]))
            written = printbuf_memappend(out, short_escape(rest.data[0]), 2);
        else if (size == 0)
            written = sprintbuf(out, "\\udc%02x", (uint8_t)rest.data[0]);
        else if (printable_needs_escape(code))
            written = sprintbuf(out, "\\u%04x", code);
        else
            written = printbuf_memappend(out, rest.data, (int)size);
        rest = str_from(rest, MAX(size, 1));
    }
    return written < 0 ? written : printbuf_strappend(out, "\"");
}

Json *json_verbatim(Str bytes) {
    assert(bytes.size < INT_MAX);
    Json *json = made(json_object_new_string_len(bytes.data ? bytes.data : "", (int)bytes.size));
    json_object_set_serializer(json, write_string, NULL, NULL);
    return json;
}

Json *json_bytes(Str bytes) {
    if (!secret_occurs(bytes))
        return json_verbatim(bytes);
    Arena *scratch = arena_new();
    Json *json = json_verbatim(secret_mask(scratch, bytes));
    arena_free(scratch);
    return json;
}

// NOLINTNEXTLINE(readability-non-const-parameter): json-c sets the signature
static int adopt_string(Json *json, int flags, Json *parent, const char *key, size_t *index,
                        void *context) {
    (void)flags, (void)parent, (void)key, (void)index, (void)context;
    if (json_object_is_type(json, json_type_string))
        json_object_set_serializer(json, write_string, NULL, NULL);
    return JSON_C_VISIT_RETURN_CONTINUE;
}

void json_adopt(Json *json) {
    json_c_visit(json, 0, adopt_string, NULL);
}

Json *json_text(const char *text) {
    return text ? json_bytes(str_of(text)) : NULL;
}

Json *json_texts(Strings texts) {
    Json *list = json_list();
    array_each (text, &texts)
        json_append(list, json_text(*text));
    return list;
}

Json *json_count(uint64_t count) {
    return made(json_object_new_uint64(count));
}

Json *json_decimal(double value, int decimals) {
    if (!isfinite(value))
        return NULL;
    char digits[512];
    snprintf(digits, sizeof digits, "%.*f", decimals, value);
    return made(json_object_new_double_s(value, digits));
}

Json *json_flag(bool value) {
    return made(json_object_new_boolean(value));
}

Json *json_datum(Arena *arena, const Datum *datum) {
    switch (datum->kind) {
    case DATUM_NULL: return NULL;
    case DATUM_BOOLEAN: return json_flag(datum->integer);
    case DATUM_INTEGER: return made(json_object_new_int64(datum->integer));
    case DATUM_REAL:
        return made(json_object_new_double_s(datum->real, datum_json(arena, datum).data));
    case DATUM_TEXT: return json_bytes(datum->text);
    case DATUM_LIST:
    case DATUM_MAP: break;
    }
    Json *all = datum->kind == DATUM_LIST ? json_list() : json_map();
    array_each (item, &datum->items)
        if (datum->kind == DATUM_LIST)
            json_append(all, json_datum(arena, item));
        else
            json_put(all, str_terminated(arena, secret_mask(arena, item->key)),
                     json_datum(arena, item));
    return all;
}

Json *json_map(void) {
    return made(json_object_new_object());
}

void json_put(Json *map, const char *key, Json *value) {
    int failed = json_object_object_add(map, key, value);
    assert(!failed);
}

Json *json_list(void) {
    return made(json_object_new_array());
}

void json_append(Json *list, Json *value) {
    int failed = json_object_array_add(list, value);
    assert(!failed);
}

Str json_finish(Arena *arena, Json *json) {
    const char *text = json_object_to_json_string_ext(json, JSON_C_TO_STRING_PLAIN);
    assert(text);
    Str line = str_of(format(arena, "%s\n", text));
    json_object_put(json);
    return line;
}
