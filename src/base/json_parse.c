// From text to a document or a Value. json-c loses two things, so the text is first respelt in ways
// that it keeps: an escaped byte that is not UTF-8, and an integer of more than 64 bits.
#include "base/json.h"

#include <json-c/json.h>
#include <limits.h>
#include <string.h>

enum { ESCAPE_SIZE = sizeof "\\u0000" - 1, SAFE_DIGITS = 18 };

// json-c clamps a large integer, but remembers how a float was written. With this it is a float.
static const char large_suffix[] = "E00";

// The UTF-16 unit of the escape that starts `text`, or 0.
static unsigned long escaped_unit(Str text) {
    char digits[5] = {0};
    if (text.size < ESCAPE_SIZE || !str_starts_with(text, STR("\\u")))
        return 0;
    memcpy(digits, text.data + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtoul(digits, NULL, 16) : 0;
}

// json-c would read each \udcXX that is not half of a pair as U+FFFD, while it keeps a raw byte.
// The result ends in a NUL.
static Str with_raw_bytes(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    unsigned long before = 0;
    for (size_t at; (at = str_find(text, STR("\\"))) != STR_NOT_FOUND;) {
        buffer_add(&out, str_slice(text, 0, at));
        text = str_from(text, at);
        unsigned long unit = escaped_unit(text);
        size_t size = unit ? ESCAPE_SIZE : MIN(text.size, 2);
        if (unit >> 7 == 0xDC80 >> 7 && (at || before >> 10 != 0xD800 >> 10))
            buffer_add_byte(&out, (char)unit);
        else
            buffer_add(&out, str_slice(text, 0, size));
        text = str_from(text, size);
        before = unit;
    }
    buffer_add(&out, text);
    return buffer_str(&out);
}

// `text` ends in a NUL, and so does the result.
static Str with_large_integers_marked(Arena *arena, Str text) {
    Buffer out = {.arena = arena};
    size_t copied = 0;
    char quote = 0;
    for (size_t at = 0, size; at < text.size; at += MAX(size, 1)) {
        const char *start = text.data + at;
        size = quote ? (*start == '\\' ? 2 : 1) : strspn(start, "+-.0123456789eE");
        if (quote ? *start == quote : *start == '"' || *start == '\'')
            quote = (char)(quote ? 0 : *start);
        if (size > SAFE_DIGITS && strspn(start, "-0123456789") == size) {
            buffer_add(&out, str_slice(text, copied, at + size));
            buffer_add_string(&out, large_suffix);
            copied = at + size;
        }
    }
    if (copied == 0)
        return text;
    buffer_add(&out, str_from(text, copied));
    return buffer_str(&out);
}

// Parses the value that starts `text`. A number needs a byte after it, which may be a NUL.
static const char *parse_first(Str text, int flags, Json **json, size_t *size) {
    *json = NULL;
    *size = 0;
    if (text.size >= INT_MAX)
        return "it is too large";
    json_tokener *tokener = json_tokener_new_ex(VALUE_MAX_DEPTH);
    json_tokener_set_flags(tokener, flags);
    *json = json_tokener_parse_ex(tokener, text.data, (int)text.size);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    *size = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    return error == json_tokener_success    ? NULL
           : error == json_tokener_continue ? "it ends too soon"
                                            : json_tokener_error_desc(error);
}

// `text` ends in a NUL.
static const char *parse_whole(Str text, int flags, Json **json) {
    size_t size;
    const char *fault = parse_first((Str){text.data, text.size + 1}, flags, json, &size);
    if (fault || size >= text.size)
        return fault;
    json_release(*json);
    *json = NULL;
    return json_tokener_error_desc(json_tokener_error_parse_unexpected);
}

const char *json_parse(Str text, Json **json) {
    Arena *scratch = arena_new();
    const char *fault = parse_whole(with_raw_bytes(scratch, text), JSON_TOKENER_STRICT, json);
    arena_free(scratch);
    return fault;
}

static void release_owned(void *json) {
    json_release(json);
}

const char *json_read_first(Arena *arena, Str text, Json **json, size_t *size) {
    const char *fault = parse_first(text, 0, json, size);
    arena_own(arena, *json, release_owned);
    return fault;
}

Json *json_read(Arena *arena, Str text) {
    Str mark = STR("\xEF\xBB\xBF");
    text = with_raw_bytes(arena, str_from(text, str_starts_with(text, mark) ? mark.size : 0));
    Json *json;
    json_read_first(arena, (Str){text.data, text.size + 1}, &json, &(size_t){0});
    return json;
}

static Value number_from(Arena *arena, Json *json) {
    Str written = str_of(json_object_get_string(json));
    if (!str_ends_with(written, str_of(large_suffix)))
        return value_float(json_object_get_double(json));
    written.size -= strlen(large_suffix);
    return strspn(written.data, "-0123456789") == written.size
               ? value_of_digits(arena, written)
               : value_float(json_object_get_double(json));
}

static Value value_from(Arena *arena, Json *json) {
    switch (json_object_get_type(json)) {
    case json_type_null: return (Value){VALUE_NULL};
    case json_type_boolean: return value_boolean(json_object_get_boolean(json));
    case json_type_int: return value_integer(json_object_get_int64(json));
    case json_type_double: return number_from(arena, json);
    case json_type_string: return value_text(str_copy(arena, json_get_bytes(json, "")));
    case json_type_object:
    case json_type_array: break;
    }
    Value whole = {json_is_map(json, "") ? VALUE_MAP : VALUE_LIST};
    JsonMembers members = json_get_members(arena, json, "");
    array_each (member, &members)
        value_put(arena, &whole, str_terminated(arena, str_of(member->key)),
                  value_from(arena, member->value));
    Jsons items = json_get_items(json, "");
    array_each (item, &items)
        array_push(arena, &whole.items, value_from(arena, *item));
    return whole;
}

bool value_parse(Arena *arena, Str text, Value *value) {
    text = str_trim(text);
    if (text.size <= SAFE_DIGITS && value_parse_number(text, value))
        return true;
    Json *json;
    if (parse_whole(with_large_integers_marked(arena, with_raw_bytes(arena, text)), 0, &json))
        return false;
    *value = value_from(arena, json);
    json_release(json);
    return true;
}

// Even when strict, json-c takes a key in single quotes.
Str json_make_strict(Arena *arena, Str text) {
    Json *json;
    Value value;
    bool is_strict = !json_parse(text, &json) && !str_contains(text, STR("':"));
    json_release(json);
    return is_strict || !value_parse(arena, text, &value)
               ? text
               : json_escape(arena, value_print(arena, &value));
}
