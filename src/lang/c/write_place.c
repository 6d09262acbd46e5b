// The parts of a call, under the names that its function has for them.
#include "lang/c/writer.h"
#include "layout.h"

#include <string.h>

bool c_is_inside(const Value *value) {
    return value->kind == VALUE_OBJECT && strcmp(value->class_name, INSIDE_CLASS) == 0 &&
           value->items.count == 2;
}

const Value *c_find_shared(const Value *root, uint32_t id) {
    const Value *found = root->id == id && root->kind != VALUE_REFERENCE ? root : NULL;
    for (size_t i = 0; !found && value_has_items(root) && i < root->items.count; i++)
        found = c_find_shared(&root->items.items[i], id);
    return found;
}

size_t c_block_count(const Value *block) {
    return value_has_keys(block)    ? 1
           : value_has_items(block) ? block->items.count
                                    : block->text.size;
}

const char *c_write_inside(Arena *arena, const char *base, const Value *block, const Value *at) {
    if (at->kind != VALUE_TEXT || str_is(at->text, INSIDE_AT_END))
        return format(arena, "%s + %zu", base,
                      at->kind == VALUE_TEXT ? c_block_count(block) : (size_t)at->integer);
    Str path = at->text;
    const char *arrow = str_skip(&path, ".") ? "->" : "";
    return format(arena, "&%s%s%.*s", base, arrow, STR_ARG(path));
}

static const Symbol *member_named(Symbols members, Str name) {
    array_each (member, &members)
        if (str_equal((*member)->name, name))
            return *member;
    return NULL;
}

const Type *c_type_within(const Type *type, const Value *value, Str key) {
    if (!type || !value_has_keys(value))
        return type ? type->target : NULL;
    const Symbol *member =
        member_named((type_is_address(type) ? type->target : type)->members, key);
    return member ? member->type : NULL;
}

const Type *c_global_type(const Node *function, Str name) {
    const Symbol *symbol = unit_lookup(function->unit, name, function->span.end - 1);
    return symbol && !symbol->is_local && symbol->kind == SYMBOL_VARIABLE ? symbol->type : NULL;
}

CPlace c_place_within(Arena *arena, CPlace place, const Value *value, const Value *key) {
    const Type *type = place.type;
    bool is_pointer = type && type->kind == TYPE_POINTER;
    const char *code = *place.code == '*' ? format(arena, "(%s)", place.code) : place.code;
    if (key->kind == VALUE_TEXT)
        return (CPlace){
            format(arena, "%s%s%.*s", code, is_pointer ? "->" : ".", STR_ARG(key->text)),
            c_type_within(type, &(Value){VALUE_MAP}, key->text)};
    bool is_single = is_pointer && value && value->kind == VALUE_LIST && value->items.count == 1 &&
                     key->integer == 0 && type->target->kind != TYPE_RECORD;
    return (CPlace){is_single ? format(arena, "*%s", place.code)
                              : format(arena, "%s[%lld]", code, (long long)key->integer),
                    type ? type->target : NULL};
}

static const Value *item_at(const Value *root, const Value *value, const Value *key) {
    const Value *item = !value                    ? NULL
                        : key->kind == VALUE_TEXT ? value_member(value, key->text)
                        : value_has_items(value) && (uint64_t)key->integer < value->items.count
                            ? &value->items.items[key->integer]
                            : NULL;
    return item && item->kind == VALUE_REFERENCE ? c_find_shared(root, item->id) : item;
}

CPlace c_place_at(Arena *arena, const Node *function, const Value *call, Values path,
                  const Value **value) {
    Symbols parameters = unit_parameters(arena, function);
    *value = NULL;
    if (path.count == 0)
        return (CPlace){"the call"};
    CPlace place = {str_terminated(arena, path.items[0].text), function->symbol->type->target};
    const Value *at = item_at(call, call, &path.items[0]);
    size_t next = 1;
    if (path.count > 1 && !str_is(path.items[0].text, "result")) {
        const Value *key = &path.items[next++];
        const Symbol *parameter =
            key->kind != VALUE_TEXT && (uint64_t)key->integer < parameters.count
                ? parameters.items[key->integer]
                : NULL;
        place = parameter ? (CPlace){str_terminated(arena, parameter->name), parameter->type}
                : key->kind == VALUE_TEXT
                    ? (CPlace){str_terminated(arena, key->text), c_global_type(function, key->text)}
                    : (CPlace){format(arena, "argument %lld", (long long)key->integer + 1)};
        at = item_at(call, at, key);
    }
    for (; next < path.count; next++) {
        if (at && c_is_inside(at))
            return (CPlace){place.code};
        place = c_place_within(arena, place, at, &path.items[next]);
        at = item_at(call, at, &path.items[next]);
    }
    *value = at;
    return place;
}

const char *c_write_place(Arena *arena, const Node *function, const Value *call, Values path) {
    const Value *value;
    return c_place_at(arena, function, call, path, &value).code;
}
