// Capturing, replaying and writing the calls of Python functions.
#include "lang/python/write.h"

static const char *obstacle(Arena *arena, const Node *function) {
    (void)arena;
    if (node_has(function, NODE_IS_FROZEN))
        return "darn cannot read its code";
    return node_has(function, NODE_IS_FIXED) ? "no code can be added where it stands" : NULL;
}

// The NUL tells it from a formula; see runtime/python/darn_hook.py.
static Str encode(Arena *arena, const Site *site, uint32_t choice, const Value *order) {
    (void)choice;
    Value whole = {VALUE_MAP};
    array_append(arena, &whole.items, order->items);
    value_put(arena, &whole, "file", value_text(str_of(site->node->unit->source.path)));
    Buffer out = {.arena = arena};
    buffer_add_byte(&out, '\0');
    buffer_add(&out, value_encode(arena, &whole));
    return buffer_str(&out);
}

const LanguageCalls python_calls = {
    .obstacle = obstacle,
    .encode = encode,
    .write_value = python_write_value,
    .write_place = python_write_place,
    .write_call = python_write_call,
    .write_tests = python_write_tests,
};
