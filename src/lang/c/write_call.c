// Values and calls as C. A block is a compound literal, and one that is shared gets a variable.
#include "lang/c/types.h"
#include "lang/c/writer.h"
#include "layout.h"

#include <math.h>
#include <string.h>

// A shared block.
typedef struct {
    const char *name;
    const Type *pointer; // that leads to its start
    enum { UNWRITTEN, BEING_WRITTEN, DECLARED, WRITTEN } state;
} Variable;

static const Value *followed(const CWriter *self, const Value *value) {
    const Value *shared =
        value->kind == VALUE_REFERENCE ? c_find_shared(self->root, value->id) : NULL;
    return shared ? shared : value;
}

// Finds the blocks that need a variable, and a pointer's type for each.
static void find_variables(CWriter *self, const Value *value, const Type *type, Str name,
                           bool is_base) {
    if (c_is_inside(value)) {
        find_variables(self, &value->items.items[0], type, name, true);
        return;
    }
    Variable *variable = value->id ? map_get(&self->variables, KEY_OF(value->id)) : NULL;
    if (value->id && !variable) {
        variable = NEW(self->arena, Variable);
        variable->name = format(self->arena, "%.*s%u", STR_ARG(name), value->id);
        map_put(self->arena, &self->variables, KEY_OF(value->id), variable);
    }
    if (variable && (!variable->pointer || !is_base))
        variable->pointer = type;
    for (size_t i = 0; value_has_items(value) && i < value->items.count; i++) {
        const Value *item = &value->items.items[i];
        find_variables(self, item, c_type_within(type, value, item->key),
                       value_has_keys(value) ? item->key : name, false);
    }
}

static const char *write_typed(CWriter *self, const Value *value, const Type *type, size_t room);

static bool is_unset(const Value *value) {
    return value->kind == VALUE_OPAQUE && value->class_name &&
           strcmp(value->class_name, UNSET_CLASS) == 0;
}

static bool is_zero(const Value *value) {
    return value->kind == VALUE_NULL ||
           ((value->kind == VALUE_INTEGER || value->kind == VALUE_BOOLEAN) && !value->integer) ||
           (value->kind == VALUE_FLOAT && value->real == 0 && !signbit(value->real));
}

// The larger of the numbers beside a buffer, for which it needs room.
static size_t room_of(BufferBounds bounds, Symbols siblings, const Value *holder) {
    enum { MOST_ROOM = 1 << 20 };
    size_t room = 0;
    for (size_t i = 0; i < siblings.count; i++) {
        const Symbol *sibling = siblings.items[i];
        const Value *number = value_has_keys(holder)    ? value_member(holder, sibling->name)
                              : i < holder->items.count ? &holder->items.items[i]
                                                        : NULL;
        if ((sibling == bounds.length || sibling == bounds.capacity) && number &&
            number->kind == VALUE_INTEGER && (uint64_t)number->integer <= MOST_ROOM)
            room = MAX(room, (size_t)number->integer);
    }
    return room;
}

static size_t member_room(CWriter *self, const Type *type, const Value *record, Str key) {
    Symbols members = !type ? (Symbols){0} : (type_is_address(type) ? type->target : type)->members;
    for (size_t i = 0; i < members.count; i++)
        if (str_equal(members.items[i]->name, key))
            return room_of(buffer_bounds(self->arena, members, i), members, record);
    return 0;
}

// An initialiser. Members that are zero or uninitialised, or that this version lacks, are left out.
static const char *write_contents(CWriter *self, const Value *value, const Type *type) {
    Strings items = {0};
    if (!value_has_items(value))
        return c_write_literal(self, value, NULL);
    array_each (item, &value->items) {
        const Type *inner = c_type_within(type, value, item->key);
        if (!value_has_keys(value))
            array_push(self->arena, &items,
                       is_unset(item) && type ? "0" : write_typed(self, item, inner, 0));
        else if (!is_zero(item) && (type ? inner && !is_unset(item) : true))
            array_push(
                self->arena, &items,
                format(self->arena, ".%.*s = %s", STR_ARG(item->key),
                       write_typed(self, item, inner, member_room(self, type, value, item->key))));
    }
    return format(self->arena, "{%s}", items.count ? strings_join(self->arena, items, ", ") : "0");
}

static const char *item_name(CWriter *self, const Type *item) {
    const char *name = item->kind == TYPE_VOID ? "unsigned char" : c_type_name(self->arena, item);
    self->is_code &= item->kind == TYPE_VOID || name == item->name;
    if (item->kind == TYPE_BOOLEAN)
        return c_from_header(self, "stdbool.h", "bool");
    if (item->kind == TYPE_POINTER && item->target->is_constant &&
        item->target->kind != TYPE_POINTER)
        name = format(self->arena, "const %s", name);
    return strpbrk(name, "[(") ? format(self->arena, "__typeof__(%s)", name) : name;
}

// The type of a block's compound literal.
static const char *block_type(CWriter *self, const Value *block, const Type *pointer, size_t room) {
    const char *item = item_name(self, pointer->target);
    if (value_has_keys(block))
        return item;
    bool is_text = block->kind == VALUE_TEXT;
    size_t needed = c_block_count(block) + is_text;
    room = MAX(room, is_text && !pointer->target->is_constant ? self->text_room : 0);
    bool is_implied =
        room <= needed && needed > 0 && block->kind != VALUE_BYTES && !self->is_on_heap;
    return is_implied ? format(self->arena, "%s[]", item)
                      : format(self->arena, "%s[%zu]", item, MAX(MAX(room, needed), 1));
}

static const char *literal_of(CWriter *self, const Value *block, const char *type,
                              const char *contents) {
    return format(self->arena,
                  value_has_keys(block)    ? "&(%s)%s"
                  : value_has_items(block) ? "(%s)%s"
                                           : "(%s){%s}",
                  type, contents);
}

// A pointer to a new block with these contents.
static const char *write_block(CWriter *self, const Value *block, const Type *pointer, size_t room,
                               const char *contents, bool may_be_freed) {
    const Type *item = pointer->target;
    bool is_on_heap = self->is_on_heap && may_be_freed && !item->is_constant;
    if (block->kind == VALUE_TEXT && item->is_constant && type_equal(item, &c_char) &&
        room <= block->text.size + 1)
        return contents;
    const char *type = block_type(self, block, pointer, room);
    const char *literal = literal_of(self, block, type, contents);
    if (!is_on_heap)
        return literal;
    c_from_header(self, "stdlib.h", NULL);
    return c_from_header(
        self, "string.h",
        format(self->arena, "memcpy(malloc(sizeof(%s)), %s, sizeof(%s))", type, literal, type));
}

static void declare(CWriter *self, const char *name, const Type *pointer, const char *value) {
    array_push(self->arena, &self->setup,
               format(self->arena, "%s%s *%s = %s;",
                      pointer->target->is_constant && pointer->target->kind != TYPE_POINTER &&
                              *value == '"'
                          ? "const "
                          : "",
                      item_name(self, pointer->target), name, value));
}

// A block that leads back to itself is declared empty, and filled once its parts have names.
static const char *write_shared(CWriter *self, const Value *block, Variable *variable,
                                size_t room) {
    const Type *pointer = variable->pointer;
    if (variable->state == BEING_WRITTEN) {
        declare(self, variable->name, pointer,
                write_block(self, block, pointer, c_block_count(block) + 1, "{0}", true));
        variable->state = DECLARED;
    }
    if (variable->state != UNWRITTEN)
        return variable->name;
    variable->state = BEING_WRITTEN;
    const char *contents = write_contents(self, block, pointer);
    const char *item = item_name(self, pointer->target);
    if (variable->state == BEING_WRITTEN)
        declare(self, variable->name, pointer,
                write_block(self, block, pointer, room, contents, true));
    else if (value_has_keys(block))
        array_push(self->arena, &self->setup,
                   format(self->arena, "*%s = (%s)%s;", variable->name, item, contents));
    else
        array_push(self->arena, &self->setup,
                   c_from_header(self, "string.h",
                                 format(self->arena, "memcpy(%s, (%s[])%s, %zu * sizeof *%s);",
                                        variable->name, item, contents, c_block_count(block),
                                        variable->name)));
    variable->state = WRITTEN;
    return variable->name;
}

static bool is_block(const Value *value) {
    return value_has_items(value) || value->kind == VALUE_TEXT || value->kind == VALUE_BYTES;
}

static const char *write_pointer(CWriter *self, const Value *value, const Type *type, size_t room,
                                 bool may_be_freed) {
    const Value *block = followed(self, c_is_inside(value) ? &value->items.items[0] : value);
    Variable *variable = block->id ? map_get(&self->variables, KEY_OF(block->id)) : NULL;
    if (!is_block(block))
        return c_write_literal(self, block, NULL);
    const char *code =
        variable && variable->pointer && variable->pointer->target
            ? write_shared(self, block, variable, room)
            : write_block(self, block, type, room, write_contents(self, block, type), may_be_freed);
    return c_is_inside(value) ? c_write_inside(self->arena, code, block, &value->items.items[1])
                              : code;
}

// With no type, nothing tells a struct from a pointer to one.
static const char *write_untyped(CWriter *self, const Value *value) {
    if (value->kind == VALUE_REFERENCE) {
        self->is_code = false;
        return "<shared>";
    }
    if (c_is_inside(value)) {
        const Value *base = &value->items.items[0];
        const Value *at = &value->items.items[1];
        bool is_end = base->kind == VALUE_REFERENCE && at->kind == VALUE_TEXT &&
                      str_is(at->text, INSIDE_AT_END);
        self->is_code &= base->kind == VALUE_TEXT;
        return is_end ? "<the end of a shared block>"
                      : c_write_inside(self->arena, write_untyped(self, base), base, at);
    }
    bool is_named = value == self->root && value->kind == VALUE_OBJECT;
    self->is_code &= is_named || !value_has_items(value);
    return format(self->arena, "%s%s",
                  is_named ? format(self->arena, "(%s)", value->class_name) : "",
                  write_contents(self, value, NULL));
}

static const char *write_typed(CWriter *self, const Value *value, const Type *type, size_t room) {
    if (!type)
        return write_untyped(self, value);
    if (type->kind == TYPE_POINTER)
        return write_pointer(self, value, type, room, true);
    return is_block(value) && type->kind != TYPE_INTEGER ? write_contents(self, value, type)
           : value->kind == VALUE_TEXT                   ? c_quoted(self->arena, value->text, '\'')
                                                         : c_write_literal(self, value, type);
}

const char *c_write_value(Arena *arena, const Value *value, bool *is_code) {
    CWriter writer = {arena, .root = value, .is_code = true};
    const char *code = write_untyped(&writer, value);
    *is_code &= writer.is_code;
    return code;
}

// With a NULL `pointer`, any.
static bool may_free(Nodes nodes, const Symbol *pointer) {
    array_each (node, &nodes) {
        const Node *call = *node;
        if (call->kind == NODE_CALL && call->count > 1 &&
            str_contains_any(node_callee_name(call), "free|realloc|FREE|REALLOC") &&
            (!pointer || node_bare(call->kids[1])->symbol == pointer))
            return true;
    }
    return false;
}

static void set_global(CWriter *self, const Value *global, const Type *type) {
    Arena *arena = self->arena;
    const char *name = str_terminated(arena, global->key);
    const char *code = write_typed(self, global, type, 0);
    if (type->kind == TYPE_ARRAY && global->kind != VALUE_OPAQUE)
        code = c_from_header(self, "string.h",
                             format(arena,
                                    value_has_items(global)
                                        ? "memcpy(%s, (__typeof__(%s))%s, sizeof %s);"
                                        : "memcpy(%s, (__typeof__(%s)){%s}, sizeof %s);",
                                    name, name, code, name));
    else if (type->kind == TYPE_RECORD && global->kind != VALUE_OPAQUE)
        code = format(arena, "%s = (__typeof__(%s))%s;", name, name, code);
    else
        code = format(arena, "%s = %s;", name, code);
    array_push(arena, &self->setup, code);
}

static const char *write_argument(CWriter *self, const Value *value, const Symbol *parameter,
                                  size_t room, bool may_be_freed, bool is_named) {
    const Type *type = parameter->type;
    const char *name = str_terminated(self->arena, parameter->name);
    if (type->kind == TYPE_RECORD && value_has_keys(value)) {
        const char *code =
            format(self->arena, "(%s)%s", item_name(self, type), write_contents(self, value, type));
        if (is_named)
            array_push(self->arena, &self->setup,
                       format(self->arena, "%s %s = %s;", item_name(self, type), name, code));
        return is_named ? name : code;
    }
    if (type->kind != TYPE_POINTER)
        return write_typed(self, value, type, 0);
    const char *code = write_pointer(self, value, type, room, may_be_freed);
    if (!is_named || strcmp(code, name) == 0 || !is_block(followed(self, value)))
        return code;
    array_push(
        self->arena, &self->setup,
        format(self->arena, "%s%s *%s = %s;",
               type->target->is_constant && type->target->kind != TYPE_POINTER ? "const " : "",
               item_name(self, type->target), name, code));
    return name;
}

const char *c_write_whole_call(CWriter *writer, const Node *function, bool names_pointers) {
    Arena *arena = writer->arena;
    static const Value none = {VALUE_LIST};
    const Value *arguments = value_member(writer->root, STR("arguments"));
    const Value *globals = value_member(writer->root, STR("globals"));
    arguments = arguments ? arguments : &none;
    globals = globals ? globals : &none;
    Symbols parameters = unit_parameters(arena, function);
    Nodes nodes = c_nodes_run_by(arena, function);
    size_t count = MIN(parameters.count, arguments->items.count);
    writer->is_on_heap = may_free(nodes, NULL);
    writer->is_code &= parameters.count == arguments->items.count;
    for (size_t i = 0; i < count; i++) {
        const Value *argument = &arguments->items.items[i];
        find_variables(writer, argument, parameters.items[i]->type, parameters.items[i]->name,
                       false);
        Variable *variable = map_get(&writer->variables, KEY_OF(argument->id));
        if (variable && argument->kind != VALUE_REFERENCE)
            variable->name = str_terminated(arena, parameters.items[i]->name);
    }
    array_each (global, &globals->items)
        find_variables(writer, global, c_global_type(function, global->key), global->key, false);
    array_each (global, &globals->items)
        if (c_global_type(function, global->key))
            set_global(writer, global, c_global_type(function, global->key));
    Strings codes = {0};
    for (size_t i = 0; i < count; i++)
        array_push(
            arena, &codes,
            write_argument(writer, &arguments->items.items[i], parameters.items[i],
                           room_of(parameter_bounds(arena, function, i), parameters, arguments),
                           may_free(nodes, parameters.items[i]), names_pointers));
    if (function->symbol->type->is_variadic && function->symbol->type->members.count) {
        array_push(arena, &codes, "<further arguments>");
        writer->is_code = false;
    }
    return format(arena, "%.*s(%s)", STR_ARG(function->symbol->name),
                  strings_join(arena, codes, ", "));
}

CallCode c_write_call(Arena *arena, const Node *function, const char *name, const Value *call) {
    (void)name;
    Value tidy = value_copy(arena, call);
    CWriter writer = {arena, function->unit, &tidy, .is_code = true};
    const char *expression = c_write_whole_call(&writer, function, false);
    return (CallCode){writer.imports, writer.setup, expression, writer.is_code};
}
