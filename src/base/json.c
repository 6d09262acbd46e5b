#include "base/json.h"

#include "base/utf8.h"

#include <assert.h>
#include <json-c/json.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Beyond this, a double skips whole numbers.
static const double LARGEST_EXACT = 0x1p53;

void json_release(Json *json) {
    json_object_put(json);
}

Json *json_share(Json *json) {
    return json_object_get(json);
}

Json *json_get(Json *json, const char *path) {
    Str rest = str_of(path);
    for (Str key; json && str_next(&rest, '.', &key);) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", STR_ARG(key));
        json = json_object_object_get(json, name);
    }
    return json;
}

bool json_has(Json *json, const char *key) {
    return json_object_object_get_ex(json, key, NULL);
}

bool json_is_map(Json *json, const char *path) {
    return json_object_is_type(json_get(json, path), json_type_object);
}

bool json_is_list(Json *json, const char *path) {
    return json_object_is_type(json_get(json, path), json_type_array);
}

bool json_is_flag(Json *json, const char *path) {
    return json_object_is_type(json_get(json, path), json_type_boolean);
}

Str json_get_bytes(Json *json, const char *path) {
    Json *value = json_get(json, path);
    if (!json_object_is_type(value, json_type_string))
        return (Str){0};
    return (Str){json_object_get_string(value), (size_t)json_object_get_string_len(value)};
}

const char *json_get_text(Json *json, const char *path) {
    Str bytes = json_get_bytes(json, path);
    return bytes.data && strlen(bytes.data) == bytes.size ? bytes.data : NULL;
}

const char *json_get_text_or_empty(Json *json, const char *path) {
    const char *text = json_get_text(json, path);
    return text ? text : "";
}

bool json_is(Json *json, const char *path, const char *text) {
    const char *value = json_get_text(json, path);
    return value && strcmp(value, text) == 0;
}

bool json_get_flag(Json *json, const char *path) {
    return json_is_flag(json, path) && json_object_get_boolean(json_get(json, path));
}

double json_get_number(Json *json, const char *path, double otherwise) {
    Json *value = json_get(json, path);
    if (!json_object_is_type(value, json_type_int) && !json_object_is_type(value, json_type_double))
        return otherwise;
    return isfinite(json_object_get_double(value)) ? json_object_get_double(value) : otherwise;
}

int64_t json_get_integer(Json *json, const char *path, int64_t otherwise) {
    if (json_object_is_type(json_get(json, path), json_type_int))
        return json_object_get_int64(json_get(json, path));
    double number = json_get_number(json, path, INFINITY);
    return fabs(number) < LARGEST_EXACT && number == floor(number) ? (int64_t)number : otherwise;
}

Strings json_get_texts(Arena *arena, Json *json, const char *path) {
    Strings texts = {0};
    Jsons items = json_get_items(json, path);
    array_each (item, &items)
        if (json_get_text(*item, ""))
            array_push(arena, &texts, json_get_text(*item, ""));
    return texts;
}

Jsons json_get_items(Json *json, const char *path) {
    if (!json_is_list(json, path))
        return (Jsons){0};
    const array_list *list = json_object_get_array(json_get(json, path));
    return (Jsons){(Json **)list->array, list->length};
}

Json *json_get_first(Json *json, const char *path) {
    Jsons items = json_get_items(json, path);
    return items.count ? items.items[0] : NULL;
}

JsonMembers json_get_members(Arena *arena, Json *json, const char *path) {
    JsonMembers members = {0};
    if (!json_is_map(json, path))
        return members;
    struct json_object_iterator end = json_object_iter_end(json_get(json, path));
    for (struct json_object_iterator at = json_object_iter_begin(json_get(json, path));
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
        array_push(arena, &members,
                   (JsonMember){json_object_iter_peek_name(&at), json_object_iter_peek_value(&at)});
    return members;
}

// json-c returns NULL only when memory is exhausted.
static Json *made(Json *json) {
    assert(json);
    return json;
}

Json *json_verbatim(Str bytes) {
    assert(bytes.size < INT_MAX);
    return made(json_object_new_string_len(bytes.data ? bytes.data : "", (int)bytes.size));
}

Json *json_flag(bool value) {
    return made(json_object_new_boolean(value));
}

Json *json_integer(int64_t value) {
    return made(json_object_new_int64(value));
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

Json *json_number(const char *digits) {
    return made(json_object_new_double_s(strtod(digits, NULL), digits));
}

Json *json_list(void) {
    return made(json_object_new_array());
}

void json_append(Json *list, Json *value) {
    int failed = json_object_array_add(list, value);
    assert(!failed);
}

Json *json_map(void) {
    return made(json_object_new_object());
}

void json_put(Json *map, const char *key, Json *value) {
    int failed = json_object_object_add(map, key, value);
    assert(!failed);
}

Json *json_with(const char *key, Json *value) {
    Json *map = json_map();
    json_put(map, key, value);
    return map;
}

// It belongs to `json`, and holds any byte that is not UTF-8 as it is.
static Str raw_text(Json *json) {
    const char *text = json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE);
    assert(text);
    return str_of(text);
}

void json_write_string(Buffer *out, Str text) {
    Json *json = json_verbatim(text);
    buffer_add(out, raw_text(json));
    json_release(json);
}

static void add_escaped(Buffer *out, Str text) {
    size_t copied = 0;
    for (size_t at = 0, size; at < text.size; at += MAX(size, 1)) {
        uint32_t code = (uint8_t)text.data[at];
        size = code < 0x7F ? 1 : utf8_decode(str_from(text, at), &code);
        if (size && (code < 0x7F || !utf8_is_control(code)))
            continue;
        buffer_add(out, str_slice(text, copied, at));
        buffer_format(out, "\\u%04x", size ? code : 0xDC00U | (uint8_t)text.data[at]);
        copied = at + MAX(size, 1);
    }
    buffer_add(out, str_from(text, copied));
}

Str json_escape(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    add_escaped(&out, text);
    return buffer_str(&out);
}

Str json_print(Arena *arena, Json *json) {
    return json_escape(arena, raw_text(json));
}

Str json_finish(Arena *arena, Json *json) {
    Buffer line = {.arena = arena};
    add_escaped(&line, raw_text(json));
    buffer_add_byte(&line, '\n');
    json_release(json);
    return buffer_str(&line);
}
