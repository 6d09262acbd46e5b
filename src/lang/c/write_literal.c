// Numbers and strings as C.
#include "base/utf8.h"
#include "lang/c/types.h"
#include "lang/c/writer.h"

#include <math.h>
#include <string.h>

void c_writer_import(CWriter *writer, const char *line) {
    if (!strings_contain(writer->imports, line))
        array_push(writer->arena, &writer->imports, line);
}

const char *c_from_header(CWriter *writer, const char *header, const char *code) {
    c_writer_import(writer, format(writer->arena, "#include <%s>", header));
    return code;
}

// A hexadecimal escape would run on into the next character, and two question marks may begin a
// trigraph.
const char *c_quoted(Arena *arena, Str text, char quote) {
    static const char special[] = "\n\t\r\\", letters[] = "ntr\\";
    Buffer out = {.arena = arena};
    buffer_add_byte(&out, quote);
    for (size_t at = 0, size; at < text.size; at += MAX(size, 1)) {
        uint32_t code;
        char byte = text.data[at];
        const char *escape = byte ? strchr(special, byte) : NULL;
        size = utf8_decode(str_from(text, at), &code);
        if (escape) {
            buffer_format(&out, "\\%c", letters[escape - special]);
        } else if (byte == quote || (byte == '?' && at && text.data[at - 1] == '?')) {
            buffer_format(&out, "\\%c", byte);
        } else if (size == 0 || code < ' ' || utf8_is_control(code)) {
            buffer_format(&out, "\\%03o", (uint8_t)byte);
            size = 1;
        } else {
            buffer_add(&out, str_slice(text, at, at + size));
        }
    }
    buffer_add_byte(&out, quote);
    return buffer_str(&out).data;
}

static const char *enumerator(const CWriter *self, const Type *type, int64_t integer) {
    for (size_t i = 0; self->unit && type && i < self->unit->symbols.count; i++) {
        const Symbol *symbol = self->unit->symbols.items[i];
        if (symbol->kind == SYMBOL_CONSTANT && symbol->family && !symbol->is_local &&
            symbol->value.integer == integer && type_equal(symbol->family, type))
            return str_terminated(self->arena, symbol->name);
    }
    return NULL;
}

static const char *write_integer(CWriter *self, const Value *value, const Type *type) {
    int64_t integer = value->integer;
    const char *name = enumerator(self, type, integer);
    if (value->digits.size) {
        const char *most = "18446744073709551615";
        self->is_code &= integer > 0 && (value->digits.size < strlen(most) ||
                                         (value->digits.size == strlen(most) &&
                                          memcmp(value->digits.data, most, strlen(most)) <= 0));
        return format(self->arena, "%.*su", STR_ARG(value->digits));
    }
    if (name)
        return name;
    if (type && type_equal(type, &c_char) && integer >= ' ' && integer <= '~')
        return c_quoted(self->arena, (Str){&(char){(char)integer}, 1}, '\'');
    // Its digits alone are too large for any signed type.
    if (integer == INT64_MIN)
        return c_from_header(self, "stdint.h", "INT64_MIN");
    return value_print(self->arena, &(Value){VALUE_INTEGER, .integer = integer}).data;
}

const char *c_write_literal(CWriter *writer, const Value *value, const Type *type) {
    Arena *arena = writer->arena;
    const Value *code = value_member(value, STR("code"));
    switch (value->kind) {
    case VALUE_NULL: return c_from_header(writer, "stddef.h", "NULL");
    case VALUE_BOOLEAN:
        return c_from_header(writer, "stdbool.h", value->integer ? "true" : "false");
    case VALUE_INTEGER: return write_integer(writer, value, type);
    case VALUE_FLOAT:
        if (isfinite(value->real))
            return format(arena, "%s%s",
                          value_print(arena, &(Value){VALUE_FLOAT, .real = value->real}).data,
                          type && type->size == sizeof(float) ? "f" : "");
        return c_from_header(writer, "math.h",
                             isnan(value->real) ? "NAN"
                             : value->real < 0  ? "-INFINITY"
                                                : "INFINITY");
    case VALUE_TEXT:
    case VALUE_BYTES: return c_quoted(arena, value->text, '"');
    default: break;
    }
    if (value->kind == VALUE_OPAQUE && code && code->kind == VALUE_TEXT)
        return *code->text.data == '&' ? code->text.data
                                       : c_from_header(writer, "stdio.h", code->text.data);
    const Value *digest = value_member(value, STR("digest"));
    writer->is_code = false;
    if (digest && digest->kind == VALUE_TEXT && str_is(digest->text, "freed"))
        return "<freed>";
    return format(arena, "<%s>", value->class_name ? value->class_name : "unknown");
}
