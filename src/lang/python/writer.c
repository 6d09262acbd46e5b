// The names, imports and texts of Python code that is being written.
#include "base/utf8.h"
#include "lang/lexical.h"
#include "lang/python/write.h"

#include <string.h>

static const char keywords[] =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield";
// What written code may name besides classes and opaque values.
static const char reserved[] =
    "asyncio caught collect contextlib delattr dict float hasattr importlib io itertools len list "
    "math monkeypatch numpy object printed pytest re result self set setattr str sys timedelta "
    "tuple type unittest vars";

PythonClass python_class_of(const Value *value) {
    PythonClass class = {.path = str_of(value->class_name ? value->class_name : "")};
    for (size_t at; (at = str_find(class.path, STR(":"))) != STR_NOT_FOUND;)
        class = (PythonClass){class.module, str_head(class.path, at), str_from(class.path, at + 1)};
    return class;
}

bool python_is_name(Str text) {
    return text.size && lexical_first_word(text).size == text.size &&
           !isdigit((unsigned char)text.data[0]) && !str_contains(text, STR("$")) &&
           !str_is_one_of(text, keywords);
}

const char *python_lower_name(Arena *arena, Str name) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < name.size; at++) {
        unsigned char byte = (unsigned char)name.data[at];
        bool follows_lower = at && islower((unsigned char)name.data[at - 1]);
        bool ends_capitals = at + 1 < name.size && islower((unsigned char)name.data[at + 1]);
        bool parts = !isalnum(byte) || (isupper(byte) && (follows_lower || ends_capitals));
        if (parts && out.size && out.data[out.size - 1] != '_')
            buffer_add_byte(&out, '_');
        if (isalnum(byte))
            buffer_add_byte(&out, (char)tolower(byte));
    }
    out.size -= out.size && out.data[out.size - 1] == '_';
    return buffer_str(&out).data;
}

Str python_text_in(const Value *value, const char *key) {
    const Value *member = value_member(value, str_of(key));
    return member && member->kind == VALUE_TEXT ? member->text : (Str){0};
}

static void take_names(PythonWriter *writer, const Value *value) {
    map_add(writer->arena, &writer->taken,
            lexical_first_word(value->kind == VALUE_OPAQUE && python_text_in(value, "code").size
                                   ? python_text_in(value, "code")
                                   : python_class_of(value).path));
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++)
        take_names(writer, &value->items.items[i]);
}

PythonWriter python_writer(Arena *arena, const Value *root, bool has_setup) {
    PythonWriter writer = {arena, root, .has_setup = has_setup, .is_code = true};
    if (has_setup)
        take_names(&writer, root);
    return writer;
}

static const Value *find_id(const Value *value, uint32_t id, bool is_reference) {
    if (value->id == id && (value->kind == VALUE_REFERENCE) == is_reference)
        return value;
    const Value *found = NULL;
    for (size_t i = 0; !found && value_has_items(value) && i < value->items.count; i++)
        found = find_id(&value->items.items[i], id, is_reference);
    return found;
}

const Value *python_resolve(const Value *root, const Value *value) {
    return value && value->kind == VALUE_REFERENCE ? find_id(root, value->id, false) : value;
}

bool python_refers_to(const Value *value, uint32_t id) {
    return id && find_id(value, id, true);
}

void python_need_import(PythonWriter *writer, const char *statement) {
    if (!strings_contain(writer->imports, statement))
        array_push(writer->arena, &writer->imports, statement);
}

const char *python_import_from(PythonWriter *writer, Str module, Str path) {
    Arena *arena = writer->arena;
    if (str_is(module, "numpy")) { // some of whose names are those of built-ins
        python_need_import(writer, "import numpy");
        return format(arena, "numpy.%.*s", STR_ARG(path));
    }
    for (Str rest = module, part; str_next(&rest, '.', &part);)
        writer->is_code &= python_is_name(part) && !str_is(part, "__main__");
    map_add(arena, &writer->taken, lexical_first_word(path));
    if (module.size && !str_is(module, "builtins"))
        python_need_import(writer, format(arena, "from %.*s import %.*s", STR_ARG(module),
                                          STR_ARG(lexical_first_word(path))));
    return str_terminated(arena, path);
}

void python_add_statement(PythonWriter *writer, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    array_push(writer->arena, &writer->setup, format_list(writer->arena, pattern, arguments));
    va_end(arguments);
}

const char *python_assign(PythonWriter *writer, const char *hint, const char *expression) {
    const char *stem = hint && python_is_name(str_of(hint)) ? hint : "value";
    const char *name = stem;
    for (int number = 1; str_is_one_of(str_of(name), reserved) ||
                         !map_add(writer->arena, &writer->taken, str_of(name));
         number++)
        name = format(writer->arena, "%s_%d", stem, number);
    python_add_statement(writer, "%s = %s", name, expression);
    return name;
}

static bool is_unseen(uint32_t code) {
    return utf8_is_control(code) || code == 0xA0 || code == 0xAD || code == 0x1680 ||
           (code >= 0x2000 && code <= 0x200F) || code == 0x202F || code == 0x205F ||
           code == 0x3000 || code == 0xFEFF;
}

static const char *quote(Arena *arena, Str text, bool is_bytes) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    Buffer out = {.arena = arena};
    buffer_add_string(&out, is_bytes ? "b\"" : "\"");
    for (size_t at = 0; at < text.size;) {
        uint32_t code = (uint8_t)text.data[at];
        size_t size = is_bytes ? 1 : utf8_decode(str_from(text, at), &code);
        const char *escape = size && code && code < 0x80 ? strchr(escaped, (int)code) : NULL;
        if (size == 0)
            buffer_format(&out, "\\udc%02x", (uint8_t)text.data[at]);
        else if (escape)
            buffer_format(&out, "\\%c", letters[escape - escaped]);
        else if (code < ' ' || is_unseen(code) || (is_bytes && code > '~'))
            buffer_format(&out,
                          code < 0x100     ? "\\x%02x"
                          : code < 0x10000 ? "\\u%04x"
                                           : "\\U%08x",
                          code);
        else
            buffer_add(&out, str_slice(text, at, at + size));
        at += MAX(size, 1);
    }
    buffer_add_byte(&out, '"');
    return buffer_str(&out).data;
}

const char *python_quote(Arena *arena, Str text) {
    return quote(arena, text, false);
}

const char *python_quote_bytes(Arena *arena, Str bytes) {
    return quote(arena, bytes, true);
}

const char *python_keyword(Arena *arena, Str key, const char *expression) {
    return python_is_name(key) ? format(arena, "%.*s=%s", STR_ARG(key), expression)
                               : format(arena, "**{%s: %s}", python_quote(arena, key), expression);
}
