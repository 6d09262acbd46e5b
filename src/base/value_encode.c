// Any value as JSON. A plain value is itself, and any other is a map whose first key is "$kind":
//
//   {"$kind": "undefined"}
//   {"$kind": "bytes", "value": "00ff"}
//   {"$kind": "opaque", "class": "socket", "live": 3, "value": {"why": "it is a socket"}}
//   {"$kind": "object", "class": "Node", "id": 1, "value": {"next": {"$kind": "reference", "id":
//   1}}}
//
// The keys of a "value" mean nothing special, so this form also holds a plain map that itself
// starts with "$kind".
#include "base/value.h"

#include <string.h>

typedef struct {
    const char *name;
    ValueKind content; // the kind of its "value"
} Form;

static const Form forms[] = {
    [VALUE_NULL] = {"null", VALUE_NULL},
    [VALUE_BOOLEAN] = {"boolean", VALUE_BOOLEAN},
    [VALUE_INTEGER] = {"integer", VALUE_INTEGER},
    [VALUE_FLOAT] = {"float", VALUE_FLOAT},
    [VALUE_TEXT] = {"text", VALUE_TEXT},
    [VALUE_LIST] = {"list", VALUE_LIST},
    [VALUE_MAP] = {"map", VALUE_MAP},
    [VALUE_UNDEFINED] = {"undefined", VALUE_NULL},
    [VALUE_BYTES] = {"bytes", VALUE_TEXT},
    [VALUE_TUPLE] = {"tuple", VALUE_LIST},
    [VALUE_OBJECT] = {"object", VALUE_MAP},
    [VALUE_REFERENCE] = {"reference", VALUE_NULL},
    [VALUE_OPAQUE] = {"opaque", VALUE_MAP},
};

static bool looks_tagged(const Value *value) {
    return value->kind == VALUE_MAP && value->items.count &&
           str_is(value->items.items[0].key, "$kind");
}

static Value plain_form(Arena *arena, const Value *value);

// What stands under "value".
static Value plain_content(Arena *arena, const Value *value) {
    Value content = *value;
    content.kind = forms[value->kind].content;
    content.id = content.live = 0;
    content.class_name = NULL;
    if (value->kind == VALUE_BYTES) {
        Buffer hex = {.arena = arena};
        for (size_t at = 0; at < value->text.size; at++)
            buffer_format(&hex, "%02x", (uint8_t)value->text.data[at]);
        content.text = buffer_str(&hex);
    } else if (value_has_items(value)) {
        content.items = (Values){0};
        array_each (item, &value->items)
            array_push(arena, &content.items, plain_form(arena, item));
    }
    return content;
}

static Value plain_form(Arena *arena, const Value *value) {
    Value content = plain_content(arena, value);
    if (value->kind <= VALUE_MAP && !value->id && !value->live && !value->class_name &&
        !looks_tagged(value))
        return content;
    Value form = {VALUE_MAP, .key = value->key};
    value_put(arena, &form, "$kind", value_text(str_of(forms[value->kind].name)));
    if (value->class_name)
        value_put(arena, &form, "class", value_text(str_of(value->class_name)));
    if (value->id)
        value_put(arena, &form, "id", value_integer(value->id));
    if (value->live)
        value_put(arena, &form, "live", value_integer(value->live));
    if (content.kind != VALUE_NULL)
        value_put(arena, &form, "value", content);
    return form;
}

Str value_encode(Arena *arena, const Value *value) {
    Value plain = plain_form(arena, value);
    return value_print(arena, &plain);
}

// `*hex` ends in a NUL.
static bool read_hex(Arena *arena, Str *hex) {
    if (hex->size % 2 || strspn(hex->data, "0123456789abcdef") != hex->size)
        return false;
    Buffer bytes = {.arena = arena};
    for (size_t at = 0; at < hex->size; at += 2)
        buffer_add_byte(&bytes,
                        (char)strtol((char[]){hex->data[at], hex->data[at + 1], 0}, NULL, 16));
    *hex = buffer_str(&bytes);
    return true;
}

static bool is_number_of_part(const Value *number) {
    return number->kind == VALUE_INTEGER && number->integer > 0 && number->integer <= UINT32_MAX;
}

// Leaves `*form` alone unless it is sound.
static void read_tagged(Arena *arena, Value *form) {
    const Value *name = form->items.items;
    const Value *class_name = value_member(form, STR("class"));
    const Value *id = value_member(form, STR("id"));
    const Value *live = value_member(form, STR("live"));
    const Value *content = value_member(form, STR("value"));
    Value value = content ? *content : (Value){VALUE_NULL};
    size_t kind = 0;
    while (kind < COUNT_OF(forms) && !str_is(name->text, forms[kind].name))
        kind++;
    if (kind == VALUE_OPAQUE && !content)
        value.kind = VALUE_MAP;
    bool is_sound = kind < COUNT_OF(forms) && value.kind == forms[kind].content &&
                    (class_name ? class_name->kind == VALUE_TEXT : kind != VALUE_OBJECT) &&
                    (id ? is_number_of_part(id) : kind != VALUE_REFERENCE) &&
                    (!live || is_number_of_part(live)) &&
                    (kind != VALUE_BYTES || read_hex(arena, &value.text));
    if (!is_sound)
        return;
    value.kind = (ValueKind)kind;
    value.id = id ? (uint32_t)id->integer : 0;
    value.live = live ? (uint32_t)live->integer : 0;
    value.key = form->key;
    value.class_name = class_name ? class_name->text.data : NULL;
    *form = value;
}

static void read_forms(Arena *arena, Value *value) {
    if (looks_tagged(value) && value->items.items[0].kind == VALUE_TEXT)
        read_tagged(arena, value);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        read_forms(arena, &value->items.items[i]);
}

bool value_decode(Arena *arena, Str text, Value *value) {
    if (!value_parse(arena, text, value))
        return false;
    read_forms(arena, value);
    return true;
}
