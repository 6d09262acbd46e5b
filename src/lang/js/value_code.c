#include "lang/js/value_code.h"

#include "base/utf8.h"
#include "lang/js/function.h"
#include "lang/lexical.h"

#include <string.h>
#include <strings.h>

static const char built_in_errors[] =
    "Error TypeError RangeError SyntaxError ReferenceError URIError EvalError";
static const char reserved[] =
    "arguments await break case catch class const continue default delete do else enum export "
    "extends false finally for function if import in instanceof interface let new null package "
    "private public return static super switch this throw true try typeof var void while with "
    "yield "
    "assert expect test it t result require module exports";
// What Node keeps in its streams and emitters.
static const char internals[] = "_events _readableState _writableState";
enum { LONGEST_DESCRIPTION = 120 };

static bool is_class(const Value *value, const char *names) {
    return value->class_name && str_is_one_of(str_of(value->class_name), names);
}

const char *js_quote(Arena *arena, Str text) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    Buffer out = {arena};
    buffer_add_byte(&out, '"');
    while (text.size) {
        uint32_t code;
        size_t size = utf8_decode(text, &code);
        const char *found = size == 1 && code ? strchr(escaped, (int)code) : NULL;
        if (found)
            buffer_format(&out, "\\%c", letters[found - escaped]);
        else if (size == 0 || (utf8_is_control(code) && code <= 0xffff))
            buffer_format(&out, "\\u%04x", size ? code : 0xdc00U + (uint8_t)text.data[0]);
        else
            buffer_add(&out, str_head(text, size));
        text = str_from(text, MAX(size, 1));
    }
    buffer_add_byte(&out, '"');
    return buffer_str(&out).data;
}

static void note_references(JsWriter *writer, const Value *value) {
    if (value->kind == VALUE_REFERENCE)
        map_add(writer->arena, &writer->shared, KEY_OF(value->id));
    else if (value->id)
        map_put(writer->arena, &writer->targets, KEY_OF(value->id), value);
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        note_references(writer, &value->items.items[i]);
}

JsWriter js_writer_new(Arena *arena, const Node *function, const Value *whole) {
    JsWriter writer = {arena, function, .is_code = true};
    note_references(&writer, whole);
    return writer;
}

// Not every character beyond ASCII may stand in a name.
static bool is_plain_name(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if ((uint8_t)text.data[i] > 127)
            return false;
    return js_is_name(text);
}

const char *js_take_name(JsWriter *writer, const char *hint) {
    Str stem = lexical_first_word(str_from(str_of(hint), *hint == '#'));
    stem = is_plain_name(stem) && !str_is_one_of(stem, reserved) ? stem : STR("value");
    const char *name = str_terminated(writer->arena, stem);
    for (int number = 2; !map_add(writer->arena, &writer->taken, str_of(name)); number++)
        name = format(writer->arena, "%.*s%d", STR_ARG(stem), number);
    return name;
}

const char *js_write_import(JsWriter *writer, const char *place) {
    JsExport export = js_export_of(writer->arena, writer->function->unit, &place);
    writer->needs_module |= !export.name;
    if (map_add(writer->arena, &writer->taken, str_of(export.local)) && export.name)
        array_push(writer->arena, &writer->imports, export);
    return place;
}

const char *js_write_class(JsWriter *writer, const char *name) {
    if (str_is_one_of(str_of(name), built_in_errors))
        return name;
    if (!writer->function)
        return NULL;
    const Unit *unit = writer->function->unit;
    JsFunction facts = js_function_of(writer->arena, writer->function);
    const Node *body = writer->function->parent;
    // As in `module.exports = class Cart {...}`, which declares no name.
    if (facts.is_top && facts.owner && node_has(body, JS_IS_CLASS_BODY) &&
        str_is(js_class_name(body), name))
        return js_write_import(writer, facts.owner);
    return unit_lookup(unit, str_of(name), unit->root->span.end - 1) ? js_write_import(writer, name)
                                                                     : NULL;
}

// A plain object has no private fields, so its "#fff" is a key like any other.
static bool is_hidden_key(const Value *owner, Str key) {
    return str_starts_with_any(key, owner->kind == VALUE_OBJECT ? "#|Symbol(" : "Symbol(");
}

Str js_returned_call(const Value *field) {
    Str key = field->key;
    while (str_ends_with(key, STR("'")))
        key.size--;
    return key;
}

const char *js_item_place(Arena *arena, const char *place, const Value *value, size_t index,
                          bool is_inside) {
    Str key = value->items.items[index].key;
    if (!value_has_keys(value))
        return format(arena, is_class(value, "Map Set") ? "[...%s][%zu]" : "%s[%zu]", place, index);
    if (str_is(key, JS_CONTENT))
        return place;
    if (is_class(value, "function"))
        return format(arena, "%s%.*s", place,
                      STR_ARG(js_returned_call(&value->items.items[index])));
    bool is_hidden = is_hidden_key(value, key);
    if (is_hidden && !is_inside)
        return NULL;
    if (is_hidden ? js_is_name(str_from(key, 1)) : is_plain_name(key))
        return format(arena, "%s.%.*s", place, STR_ARG(key));
    return format(arena, "%s[%s]", place,
                  is_hidden ? str_terminated(arena, key) : js_quote(arena, key));
}

static const char *write_at(JsWriter *writer, const Value *value, const char *hint,
                            const char *place);

static const char *described(JsWriter *writer, const char *words) {
    writer->is_code = false;
    return format(writer->arena, "<%s>", words);
}

// A cycle can be closed only at a place that can be assigned to.
static const char *write_item(JsWriter *writer, const Value *value, size_t index,
                              const char *place) {
    const Value *item = &value->items.items[index];
    bool has_place = place && !is_class(value, "Map Set") &&
                     !(value->class_name && strstr(value->class_name, "frozen"));
    return write_at(writer, item,
                    item->key.size ? str_terminated(writer->arena, item->key) : "item",
                    has_place ? js_item_place(writer->arena, place, value, index, false) : NULL);
}

static const char *write_items(JsWriter *writer, const Value *value, const char *place) {
    Strings items = {0};
    for (size_t i = 0; i < value->items.count; i++)
        array_push(writer->arena, &items,
                   is_class(&value->items.items[i], "hole") ? ""
                                                            : write_item(writer, value, i, place));
    bool ends_in_hole = items.count && !*array_last(&items);
    return format(writer->arena, "[%s%s]", strings_join(writer->arena, items, ", "),
                  ends_in_hole ? "," : "");
}

static const char *write_list(JsWriter *writer, const Value *value, const char *place) {
    const char *items = write_items(writer, value, place);
    if (!value->class_name || is_class(value, "generator"))
        return items;
    if (is_class(value, "Object"))
        return format(writer->arena, "Object(%.*s)", (int)strlen(items) - 2, items + 1);
    if (is_class(value, "frozen"))
        return format(writer->arena, "Object.freeze(%s)", items);
    return format(writer->arena, "new %s(%s)", value->class_name, value->items.count ? items : "");
}

static bool lists(const Value *names, Str key) {
    for (size_t i = 0; names && value_has_items(names) && i < names->items.count; i++)
        if (names->items.items[i].kind == VALUE_TEXT && str_equal(names->items.items[i].text, key))
            return true;
    return false;
}

static bool is_recipe(const Value *owner, Str key) {
    return owner->kind == VALUE_OBJECT && str_is_one_of(key, "$new $set");
}

// As a literal. With `chosen`, only the fields that it lists; and never the one named `skipped`.
static const char *write_fields(JsWriter *writer, const Value *value, const char *place,
                                const Value *chosen, const char *skipped) {
    Arena *arena = writer->arena;
    Strings fields = {0};
    for (size_t i = 0; i < value->items.count; i++) {
        Str key = value->items.items[i].key;
        if (is_recipe(value, key) || (skipped && str_is(key, skipped)) ||
            (chosen && !lists(chosen, key)))
            continue;
        bool is_hidden = is_hidden_key(value, key);
        writer->is_code &= !is_hidden;
        const char *name = str_is(key, "__proto__")          ? "[\"__proto__\"]"
                           : is_plain_name(key) || is_hidden ? str_terminated(arena, key)
                                                             : js_quote(arena, key);
        array_push(arena, &fields,
                   format(arena, "%s: %s", name, write_item(writer, value, i, place)));
    }
    return format(arena, "{%s}", strings_join(arena, fields, ", "));
}

static const char *assigned(Arena *arena, const char *object, const char *fields) {
    return strcmp(fields, "{}") == 0 ? object
                                     : format(arena, "Object.assign(%s, %s)", object, fields);
}

static const char *write_map(JsWriter *writer, const Value *value, const char *place) {
    const char *code = write_fields(writer, value, place, NULL, NULL);
    const char *name = value->class_name && !writer->is_terse ? value->class_name : "";
    if (strstr(name, "null"))
        code = assigned(writer->arena, "Object.create(null)", code);
    return strstr(name, "frozen") ? format(writer->arena, "Object.freeze(%s)", code) : code;
}

// Whether the code has the key after a dot or in quotes, where its case may be another.
static bool mentions(Str code, Str key) {
    for (size_t at = 1; key.size && at + key.size < code.size; at++)
        if (strchr(".'\"", code.data[at - 1]) && !lexical_is_name_byte(code.data[at + key.size]) &&
            strncasecmp(code.data + at, key.data, key.size) == 0)
            return true;
    return false;
}

// The small fields that the code mentions, at any depth, while there is `room` for them. NULL when
// there are none.
static const char *write_mentioned(JsWriter *aside, Str code, const Value *value, int *room) {
    Strings fields = {0};
    for (int descends = 0; descends < 2; descends++)
        array_each (field, &value->items) {
            if (*room <= 0 || field->kind == VALUE_REFERENCE || field->kind == VALUE_OPAQUE ||
                value_has_keys(field) != descends || !(descends || mentions(code, field->key)))
                continue;
            if (str_is_one_of(field->key, internals) || str_starts_with(field->key, STR("Symbol(")))
                continue;
            const char *text = descends ? write_mentioned(aside, code, field, room)
                                        : write_at(aside, field, "", NULL);
            if (!text || (!descends && strlen(text) > LONGEST_DESCRIPTION))
                continue;
            *room -= (int)(field->key.size + (descends ? sizeof ": {, ...}" : strlen(text)));
            array_push(aside->arena, &fields,
                       format(aside->arena, "%.*s: %s", STR_ARG(field->key), text));
        }
    return fields.count
               ? format(aside->arena, "{%s, ...}", strings_join(aside->arena, fields, ", "))
               : NULL;
}

// As Node prints it. Of a large one that a function is given, what that mentions.
static const char *describe_object(const JsWriter *writer, const Value *value) {
    JsWriter aside = {writer->arena, .names = writer->names,
                      .is_terse = writer->function || writer->is_terse};
    Str name = str_of(value->class_name);
    str_skip(&name, "function ");
    const char *fields = write_fields(&aside, value, NULL, NULL, NULL);
    if (writer->function && strlen(fields) > LONGEST_DESCRIPTION)
        fields =
            write_mentioned(&aside, writer->function->text, value, &(int){LONGEST_DESCRIPTION});
    return format(writer->arena, "%s %s", name.data, fields ? fields : "{...}");
}

static const char *write_constructed(JsWriter *writer, const Value *value, const char *made,
                                     const char *place) {
    Strings given = {0};
    const Value *keys = value_member(value, STR("$new"));
    for (size_t i = 0; value_has_items(keys) && i < keys->items.count; i++) {
        const Value *key = &keys->items.items[i];
        const Value *field = key->kind == VALUE_TEXT ? value_member(value, key->text) : NULL;
        array_push(writer->arena, &given,
                   field ? write_item(writer, value, (size_t)(field - value->items.items), place)
                         : "undefined");
    }
    const Value *rest = value_member(value, STR("$set"));
    return assigned(
        writer->arena,
        format(writer->arena, "new %s(%s)", made, strings_join(writer->arena, given, ", ")),
        write_fields(writer, value, place, rest ? rest : &(Value){VALUE_LIST}, NULL));
}

static const char *make_object(JsWriter *writer, const Value *value, const char *place) {
    Arena *arena = writer->arena;
    const Value *content = value_member(value, STR(JS_CONTENT));
    const Value *message = value_member(value, STR("message"));
    const char *name = value->class_name;
    if (content && is_class(value, content->class_name ? content->class_name : "Array")) {
        const char *object = write_at(writer, content, "", place);
        return assigned(arena, object, write_fields(writer, value, place, NULL, JS_CONTENT));
    }
    const char *made = js_write_class(writer, name);
    if (!made)
        return described(writer, name);
    if (value_member(value, STR("$new")))
        return write_constructed(writer, value, made, place);
    bool is_error = message && !content && str_ends_with(str_of(name), STR("Error"));
    bool is_built_in = is_class(value, built_in_errors);
    const char *object = is_error  ? format(arena, "new %s(%s)", is_built_in ? name : "Error",
                                            write_at(writer, message, "", NULL))
                         : content ? write_at(writer, content, "", place)
                                   : NULL;
    if (!object || !is_built_in)
        object = object ? format(arena, "Object.setPrototypeOf(%s, %s.prototype)", object, made)
                        : format(arena, "Object.create(%s.prototype)", made);
    return assigned(arena, object,
                    write_fields(writer, value, place, NULL, is_error ? "message" : JS_CONTENT));
}

static bool can_make(const JsWriter *writer, const Value *value) {
    JsWriter aside = {writer->arena, writer->function, .is_code = true};
    bool has_recipe = value_member(value, STR("$new")) != NULL;
    const Value *content = value_member(value, STR(JS_CONTENT));
    array_each (field, &value->items)
        if (is_hidden_key(value, field->key) && !has_recipe)
            return false;
    return (content && is_class(value, content->class_name ? content->class_name : "Array")) ||
           js_write_class(&aside, value->class_name);
}

bool js_has_code(const JsWriter *writer, const Value *value) {
    if (value->kind == VALUE_OPAQUE)
        return value_member(value, STR("code")) ||
               (value->class_name && str_starts_with(str_of(value->class_name), STR("class ")));
    if (value->kind == VALUE_OBJECT && !can_make(writer, value))
        return false;
    const Value *given = value->kind == VALUE_OBJECT ? value_member(value, STR("$new")) : NULL;
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        bool is_written =
            !given || lists(given, item->key) || lists(value_member(value, STR("$set")), item->key);
        if (is_written && !js_has_code(writer, item))
            return false;
    }
    return true;
}

// A function that a call has returned, by what it gives; see runtime/node/returned.cjs.
static const char *describe_returned(JsWriter *writer, const Value *value) {
    Strings calls = {0};
    array_each (call, &value->items)
        if (str_starts_with(call->key, STR("(")))
            array_push(writer->arena, &calls,
                       format(writer->arena, "%.*s %s%s", STR_ARG(js_returned_call(call)),
                              is_class(call, "throws") ? "throws " : "gives ",
                              is_class(call, "throws") ? str_terminated(writer->arena, call->text)
                                                       : write_at(writer, call, "value", NULL)));
    return described(
        writer, format(writer->arena, "function: %s", strings_join(writer->arena, calls, ", ")));
}

static const char *write_object(JsWriter *writer, const Value *value, const char *place) {
    if (is_class(value, "function"))
        return describe_returned(writer, value);
    if (js_has_code(writer, value))
        return make_object(writer, value, place);
    writer->is_code = false;
    return describe_object(writer, value);
}

static const char *write_text(Arena *arena, const Value *value) {
    Str text = value->text;
    const char *quoted = js_quote(arena, text);
    if (!value->class_name)
        return quoted;
    if (is_class(value, "UTF-16"))
        return str_replace(arena, str_of(quoted), STR("\\\\u"), STR("\\u")).data;
    if (is_class(value, "RegExp"))
        return str_terminated(arena, text);
    return format(arena, "new %s(%s)", value->class_name,
                  is_class(value, "Date") && !text.size ? "NaN" : quoted);
}

static const char *write_bytes(Arena *arena, const Value *value) {
    Strings numbers = {0};
    bool is_text = utf8_is_valid(value->text);
    for (size_t i = 0; i < value->text.size; i++) {
        uint8_t byte = (uint8_t)value->text.data[i];
        is_text &= byte >= ' ' || byte == '\n' || byte == '\r' || byte == '\t';
        array_push(arena, &numbers, format(arena, "%u", byte));
    }
    const char *list = format(arena, "[%s]", strings_join(arena, numbers, ", "));
    if (!value->class_name || is_class(value, "Buffer"))
        return format(arena, "Buffer.from(%s)", is_text ? js_quote(arena, value->text) : list);
    return format(arena,
                  is_class(value, "Uint8Array") ? "new Uint8Array(%s)"
                  : is_class(value, "DataView") ? "new DataView(new Uint8Array(%s).buffer)"
                                                : "new Uint8Array(%s).buffer",
                  list);
}

static const char *write_opaque(JsWriter *writer, const Value *value) {
    const Value *code = value_member(value, STR("code"));
    Str name = str_of(value->class_name ? value->class_name : "object");
    const char *made = str_skip(&name, "class ") ? js_write_class(writer, name.data) : NULL;
    if (code && code->kind == VALUE_TEXT)
        return str_terminated(writer->arena, code->text);
    return made ? made : described(writer, value->class_name ? value->class_name : "object");
}

static const char *write_scalar(Arena *arena, const Value *value) {
    Value bare = *value;
    bare.class_name = NULL;
    bare.id = 0;
    Str text = value_print(arena, &bare);
    text.size -= str_ends_with(text, STR(".0")) ? 2 : 0;
    return format(arena, "%.*s%s", STR_ARG(text), is_class(value, "bigint") ? "n" : "");
}

static const char *write_content(JsWriter *writer, const Value *value, const char *place) {
    switch (value->kind) {
    case VALUE_TEXT: return write_text(writer->arena, value);
    case VALUE_BYTES: return write_bytes(writer->arena, value);
    case VALUE_LIST:
    case VALUE_TUPLE: return write_list(writer, value, place);
    case VALUE_MAP: return write_map(writer, value, place);
    case VALUE_OBJECT: return write_object(writer, value, place);
    case VALUE_OPAQUE: return write_opaque(writer, value);
    default: return write_scalar(writer->arena, value);
    }
}

static const char *write_reference(JsWriter *writer, uint32_t id, const char *hint,
                                   const char *place) {
    const char *name = map_get(&writer->names, KEY_OF(id));
    const Value *target = map_get(&writer->targets, KEY_OF(id));
    if (!name && target)
        return write_at(writer, target, hint, place);
    if (name && !map_get(&writer->open, KEY_OF(id)))
        return name;
    if (!name || !place)
        return described(writer, name ? name : "shared");
    array_push(writer->arena, &writer->closing, format(writer->arena, "%s = %s;", place, name));
    return "null";
}

static const char *declare(JsWriter *writer, const Value *value, const char *hint) {
    Arena *arena = writer->arena;
    const char *name = js_take_name(writer, hint);
    map_put(arena, &writer->names, KEY_OF(value->id), name);
    map_put(arena, &writer->open, KEY_OF(value->id), name);
    const char *code = write_content(writer, value, name);
    map_put(arena, &writer->open, KEY_OF(value->id), NULL);
    array_push(arena, &writer->setup, format(arena, "const %s = %s;", name, code));
    return name;
}

// `place` is where the value will be, or NULL.
static const char *write_at(JsWriter *writer, const Value *value, const char *hint,
                            const char *place) {
    if (value->kind == VALUE_REFERENCE)
        return write_reference(writer, value->id, hint, place);
    if (!value->id || !map_get(&writer->shared, KEY_OF(value->id)) ||
        (writer->function && value->kind == VALUE_OBJECT && !js_has_code(writer, value) &&
         !map_get(&writer->names, KEY_OF(value->id))))
        return write_content(writer, value, place);
    const char *name = map_get(&writer->names, KEY_OF(value->id));
    return name ? name : declare(writer, value, hint);
}

static const char *close_cycles(JsWriter *writer, const char *code) {
    strings_append(writer->arena, &writer->setup, writer->closing);
    writer->closing.count = 0;
    return code;
}

const char *js_write(JsWriter *writer, const Value *value, const char *hint) {
    return close_cycles(writer, write_at(writer, value, hint, NULL));
}

const char *js_write_named(JsWriter *writer, const Value *value, const char *hint) {
    return value->kind == VALUE_REFERENCE ? js_write(writer, value, hint)
                                          : close_cycles(writer, declare(writer, value, hint));
}

const char *js_write_value(Arena *arena, const Value *value, bool *is_code) {
    JsWriter writer = js_writer_new(arena, NULL, value);
    const char *code = js_write(&writer, value, "value");
    *is_code &= writer.is_code;
    return writer.setup.count ? format(arena, "(() => { %s return %s; })()",
                                       strings_join(arena, writer.setup, " "), code)
                              : code;
}
