#include "lang/lengths.h"

#include <ctype.h>

typedef enum { BOUND_NONE, BOUND_LENGTH, BOUND_CAPACITY } Bound;

// In lower case, and without underscores.
static Str folded(Arena *arena, Str name) {
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] != '_')
            buffer_add_byte(&out, (char)tolower((unsigned char)name.data[i]));
    return buffer_str(&out);
}

static Bound bound_named(Str name) {
    if (str_contains_any(name, "account|discount|country|silen|calend|valen|blend|resize"))
        return BOUND_NONE;
    if (str_contains_any(name, "capacity|alloc") || str_is_one_of(name, "cap room"))
        return BOUND_CAPACITY;
    return str_is_one_of(name, "n m n1 n2 na nb nr num numberof nmemb nbytes sz cnt used argc") ||
                   str_contains_any(name, "len|size|count")
               ? BOUND_LENGTH
               : BOUND_NONE;
}

// What is left of a number's name without the buffer's, as of `item_count` without `items`. The
// whole name when it does not have the buffer's.
static Str without_buffer(Arena *arena, Str name, Str buffer) {
    bool is_plural = buffer.size > 2 && str_ends_with(buffer, STR("s"));
    Str stem = str_head(buffer, buffer.size - is_plural);
    Str forms[] = {buffer, stem,
                   str_ends_with(buffer, STR("ies"))
                       ? str_of(format(arena, "%.*sy", (int)buffer.size - 3, buffer.data))
                       : stem};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        size_t rest = name.size - MIN(name.size, forms[i].size);
        if (str_starts_with(name, forms[i]) && bound_named(str_tail(name, rest)))
            return str_tail(name, rest);
        if (str_ends_with(name, forms[i]) && bound_named(str_head(name, rest)))
            return str_head(name, rest);
    }
    return name;
}

// A pointer to a record that has one like it is a link of a list or a tree.
static bool is_buffer(const Symbol *symbol) {
    const Type *item = type_is_address(symbol->type) ? symbol->type->target : NULL;
    if (!item || (item->size == 0 && item->kind != TYPE_VOID))
        return false;
    array_each (member, &item->members)
        if ((*member)->type->kind == TYPE_POINTER && type_equal((*member)->type->target, item))
            return false;
    return true;
}

// What a number is to the buffer that it is named after.
static Bound bound_by_name(Arena *arena, const Symbol *number, const Symbol *buffer) {
    Str name = folded(arena, number->name);
    Str rest = without_buffer(arena, name, folded(arena, buffer->name));
    return number->type->kind == TYPE_INTEGER && is_buffer(buffer) && rest.size < name.size
               ? bound_named(rest)
               : BOUND_NONE;
}

// What a number is to a buffer beside it, unless it is named after another.
static Bound bound_by_place(Arena *arena, Symbols siblings, size_t index) {
    const Symbol *number = siblings.items[index];
    array_each (other, &siblings)
        if (bound_by_name(arena, number, *other))
            return BOUND_NONE;
    return number->type->kind == TYPE_INTEGER ? bound_named(folded(arena, number->name))
                                              : BOUND_NONE;
}

// Of a `size` and a `count`, the first is the room. False when the number is no bound.
static bool add_bound(BufferBounds *bounds, const Symbol *number, Bound bound) {
    bool yields = bounds->length && str_is(bounds->length->name, "size") && !bounds->capacity &&
                  number->kind == SYMBOL_FIELD;
    if (bound == BOUND_LENGTH && yields)
        *bounds = (BufferBounds){number, bounds->length};
    else if (bound == BOUND_LENGTH && !bounds->length)
        bounds->length = number;
    else if (bound && !bounds->capacity &&
             (bound == BOUND_CAPACITY || number->kind == SYMBOL_FIELD))
        bounds->capacity = number;
    return bound != BOUND_NONE;
}

// With `has_items`, it is known to be no pointer to one record.
static BufferBounds find_bounds(Arena *arena, Symbols siblings, size_t index, bool has_items) {
    const Symbol *buffer = siblings.items[index];
    BufferBounds bounds = {0};
    if (!is_buffer(buffer))
        return bounds;
    array_each (number, &siblings)
        add_bound(&bounds, *number, bound_by_name(arena, *number, buffer));
    Str name = folded(arena, buffer->name);
    has_items |=
        buffer->type->target->kind != TYPE_RECORD || buffer->type->kind == TYPE_ARRAY ||
        (name.size > 1 && str_ends_with(name, STR("s")) && !str_ends_with(name, STR("ss"))) ||
        str_is_one_of(name, "data arr array table text");
    if (bounds.length || !has_items)
        return bounds;
    size_t after = index + 1;
    while (after < siblings.count && buffer->is_parameter && is_buffer(siblings.items[after]) &&
           type_equal(siblings.items[after]->type->target, buffer->type->target))
        after++;
    while (after < siblings.count &&
           add_bound(&bounds, siblings.items[after], bound_by_place(arena, siblings, after)))
        after++;
    size_t before = index;
    while (before > 0 && bound_by_place(arena, siblings, before - 1))
        before--;
    // Numbers that follow another buffer are that one's.
    if (bounds.length || (before > 0 && is_buffer(siblings.items[before - 1])))
        return bounds;
    for (; before < index; before++)
        add_bound(&bounds, siblings.items[before], bound_by_place(arena, siblings, before));
    return bounds;
}

// A `count` after a `name` counts something else.
BufferBounds buffer_bounds(Arena *arena, Symbols siblings, size_t index) {
    const Symbol *buffer = siblings.items[index];
    BufferBounds bounds = find_bounds(arena, siblings, index, false);
    bool is_text = bounds.length && buffer->kind == SYMBOL_FIELD &&
                   str_is(str_of(buffer->type->target->name), "char");
    return is_text && !bound_by_name(arena, bounds.length, buffer) &&
                   str_contains_any(folded(arena, bounds.length->name), "count|cnt|num")
               ? (BufferBounds){0}
               : bounds;
}

enum { USE_ONE = 1, USE_ITEMS = 2, USE_PASSES = 4 };

static int uses_of(const Node *node, const Symbol *pointer) {
    int uses = 0;
    for (size_t i = 0; i < node->count; i++)
        uses |= uses_of(node->kids[i], pointer);
    if (node->kind != NODE_NAME || node->symbol != pointer)
        return uses;
    const Node *user = node_wrapped(node)->parent;
    if (user->kind == NODE_FIELD || user->op == OP_DEREFERENCE)
        return USE_ONE;
    if (user->kind == NODE_INDEX || user->kind == NODE_UPDATE || user->op == OP_ADD)
        return USE_ITEMS;
    bool tests = node_has(node_wrapped(node), NODE_IS_TRUTH) || op_is_comparison(user->op);
    return tests ? 0 : USE_PASSES;
}

bool parameter_is_single(const Node *function, const Symbol *parameter) {
    int uses = parameter->type->kind == TYPE_POINTER ? uses_of(function, parameter) : 0;
    return uses == USE_ONE ||
           (uses == (USE_ONE | USE_PASSES) && parameter->type->target->kind == TYPE_RECORD);
}

BufferBounds parameter_bounds(Arena *arena, const Node *function, size_t index) {
    Symbols parameters = unit_parameters(arena, function);
    const Symbol *parameter = parameters.items[index];
    return parameter_is_single(function, parameter)
               ? (BufferBounds){0}
               : find_bounds(arena, parameters, index, uses_of(function, parameter) & USE_ITEMS);
}
