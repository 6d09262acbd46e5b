#include "lang/assertion.h"

// False for a value that has no literal.
static bool write_literal(Buffer *out, const Syntax *syntax, const Value *value) {
    if (value->kind == VALUE_NULL || value->kind == VALUE_BOOLEAN) {
        buffer_add_string(out, value->kind == VALUE_NULL ? syntax->null_word
                               : value->integer          ? syntax->true_word
                                                         : syntax->false_word);
        return true;
    }
    if (value->kind != VALUE_LIST && value->kind != VALUE_MAP) {
        value_write(out, value);
        return true;
    }
    bool is_map = value->kind == VALUE_MAP;
    bool can_write = syntax->has_sequences;
    buffer_add_byte(out, is_map ? '{' : '[');
    array_each (item, &value->items) {
        buffer_add_string(out, item == value->items.items ? "" : ", ");
        if (is_map) {
            value_write(out, &(Value){VALUE_TEXT, .text = item->key});
            buffer_add_string(out, ": ");
        }
        can_write &= write_literal(out, syntax, item);
    }
    buffer_add_byte(out, is_map ? '}' : ']');
    return can_write;
}

const char *assertion_write(Arena *arena, const Syntax *syntax, const char *function,
                            Values arguments, const Value *result) {
    Buffer call = {.arena = arena};
    Buffer expected = {.arena = arena};
    // A language without sequences compares its strings by address.
    bool can_write = write_literal(&expected, syntax, result) &&
                     (syntax->has_sequences || result->kind != VALUE_TEXT);
    buffer_format(&call, "%s(", function);
    array_each (argument, &arguments) {
        buffer_add_string(&call, argument == arguments.items ? "" : ", ");
        can_write &= write_literal(&call, syntax, argument);
    }
    buffer_add_byte(&call, ')');
    return can_write ? format(arena, syntax->assertion, buffer_str(&call).data,
                              buffer_str(&expected).data)
                     : NULL;
}
