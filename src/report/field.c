#include "report/field.h"

#include <ctype.h>
#include <json-c/json.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DEEPEST = 128, ESCAPE_SIZE = sizeof "\\u0000" - 1 };
// Beyond this, a double skips whole numbers.
static const double LARGEST_EXACT = 9007199254740992.0;

// The code of the \uXXXX that starts `text`, or 0.
static uint32_t escaped_code(Str text) {
    if (text.size < ESCAPE_SIZE || !str_starts_with(text, STR("\\u")))
        return 0;
    char digits[ESCAPE_SIZE - 1] = {0};
    for (size_t i = 2; i < ESCAPE_SIZE; i++) {
        if (!isxdigit((unsigned char)text.data[i]))
            return 0;
        digits[i - 2] = text.data[i];
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

// json-c would read each as U+FFFD, while it leaves a raw byte as it is.
static Str with_raw_bytes(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    for (size_t at; (at = str_find(text, STR("\\"))) != STR_NOT_FOUND;) {
        buffer_add(&out, str_slice(text, 0, at));
        text = str_from(text, at);
        uint32_t code = escaped_code(text);
        size_t size = code ? ESCAPE_SIZE : MIN(text.size, 2);
        if (code >> 10 == 0xd800 >> 10 && escaped_code(str_from(text, size)) >> 10 == 0xdc00 >> 10)
            size += ESCAPE_SIZE;
        if (code >= 0xdc80 && code <= 0xdcff)
            buffer_add_byte(&out, (char)(code & 0xff));
        else
            buffer_add(&out, str_slice(text, 0, size));
        text = str_from(text, size);
    }
    buffer_add(&out, text);
    return buffer_str(&out);
}

const char *field_parse(Str text, Json **json) {
    *json = NULL;
    if (text.size >= INT_MAX)
        return "it is too large";
    Arena *scratch = arena_new();
    text = with_raw_bytes(scratch, text);
    json_tokener *tokener = json_tokener_new_ex(DEEPEST);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    Json *value = json_tokener_parse_ex(tokener, text.data, (int)text.size + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    if (error == json_tokener_success && json_tokener_get_parse_end(tokener) < text.size)
        error = json_tokener_error_parse_unexpected;
    json_tokener_free(tokener);
    arena_free(scratch);
    if (error == json_tokener_success) {
        json_adopt(value);
        *json = value;
        return NULL;
    }
    field_release(value);
    return json_tokener_error_desc(error == json_tokener_continue ? json_tokener_error_parse_eof
                                                                  : error);
}

void field_release(Json *json) {
    json_object_put(json);
}

Json *field_share(Json *json) {
    return json_object_get(json);
}

Json *field(Json *json, const char *path) {
    Str rest = str_of(path);
    for (Str key; json && str_next(&rest, '.', &key);) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", STR_ARG(key));
        json = json_object_object_get(json, name);
    }
    return json;
}

bool field_exists(Json *json, const char *key) {
    return json_object_object_get_ex(json, key, NULL);
}

bool field_is_map(Json *json, const char *path) {
    return json_object_is_type(field(json, path), json_type_object);
}

bool field_is_list(Json *json, const char *path) {
    return json_object_is_type(field(json, path), json_type_array);
}

bool field_is_flag(Json *json, const char *path) {
    return json_object_is_type(field(json, path), json_type_boolean);
}

Str field_bytes(Json *json, const char *path) {
    Json *value = field(json, path);
    if (!json_object_is_type(value, json_type_string))
        return (Str){0};
    return (Str){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
}

const char *field_text(Json *json, const char *path) {
    Str bytes = field_bytes(json, path);
    return bytes.data && strlen(bytes.data) == bytes.size ? bytes.data : NULL;
}

bool field_is(Json *json, const char *path, const char *text) {
    const char *value = field_text(json, path);
    return value && strcmp(value, text) == 0;
}

bool field_flag(Json *json, const char *path) {
    return field_is_flag(json, path) && json_object_get_boolean(field(json, path));
}

double field_number(Json *json, const char *path, double otherwise) {
    Json *value = field(json, path);
    if (!json_object_is_type(value, json_type_int) && !json_object_is_type(value, json_type_double))
        return otherwise;
    return isfinite(json_object_get_double(value)) ? json_object_get_double(value) : otherwise;
}

int64_t field_whole(Json *json, const char *path, int64_t otherwise) {
    if (json_object_is_type(field(json, path), json_type_int))
        return json_object_get_int64(field(json, path));
    double number = field_number(json, path, INFINITY);
    return fabs(number) < LARGEST_EXACT && number == floor(number) ? (int64_t)number : otherwise;
}

Strings field_texts(Arena *arena, Json *json, const char *path) {
    Strings texts = {0};
    Jsons items = field_items(json, path);
    array_each (item, &items)
        if (field_text(*item, ""))
            array_push(arena, &texts, field_text(*item, ""));
    return texts;
}

Jsons field_items(Json *json, const char *path) {
    if (!field_is_list(json, path))
        return (Jsons){0};
    const array_list *list = json_object_get_array(field(json, path));
    return (Jsons){(Json **)list->array, list->length};
}

Json *field_first(Json *json, const char *path) {
    Jsons items = field_items(json, path);
    return items.count ? items.items[0] : NULL;
}

Json *json_with(const char *key, Json *value) {
    Json *map = json_map();
    json_put(map, key, value);
    return map;
}

Json *json_whole(int64_t value) {
    return json_object_new_int64(value);
}
