#include "inputs/signature.h"

#include "lang/lengths.h"
#include "lang/outline/outline.h"
#include "lang/parameters.h"

#include <string.h>

Str signature_name(const Node *function) {
    const Node *holder = function->parent;
    const Node *name = node_kid(function, ROLE_NAME);
    if (function->symbol)
        return function->symbol->name;
    if ((!name || (name->symbol && name->symbol->is_parameter)) && holder && holder->count == 2 &&
        holder->kids[1] == function)
        name = holder->kids[0]->kind == NODE_FIELD ? holder->kids[0]->kids[1] : holder->kids[0];
    return name ? name->text : function->count ? function->kids[0]->text : STR("");
}

const Node *signature_within(const Node *node, Span span) {
    if (node->kind == NODE_FUNCTION && span_contains(span, node->span))
        return node;
    const Node *found = NULL;
    for (size_t i = 0; !found && i < node->count; i++)
        if (node->kids[i]->span.start < span.end && node->kids[i]->span.end > span.start)
            found = signature_within(node->kids[i], span);
    return found;
}

// Several classes may have a method of one name, and only the outline knows whose each is.
static const Node *find_member(Arena *arena, const Unit *unit, const char *name) {
    Outline outline = outline_of(arena, unit->source);
    const Node *found = NULL;
    array_each (definition, &outline.definitions)
        if (definition->kind == DEFINITION_FUNCTION && strcmp(definition->name, name) == 0)
            found = signature_within(unit->root, definition->span);
    return found;
}

const Node *signature_find(Arena *arena, const Unit *unit, const char *name) {
    const char *dot = strrchr(name, '.');
    const Node *found = dot ? find_member(arena, unit, name) : NULL;
    if (found)
        return found;
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    array_each (node, &nodes)
        if ((*node)->kind == NODE_FUNCTION && str_is(signature_name(*node), dot ? dot + 1 : name) &&
            (!found || !node_enclosing((*node)->parent, NODE_FUNCTION)))
            found = *node;
    return found;
}

// Any values make such a record, while the pointers of another may have to agree with each other.
static bool holds_only_numbers(const Type *type) {
    bool does = type->kind == TYPE_RECORD && type->members.count;
    uint64_t end = 0;
    array_each (member, &type->members) {
        does &=
            type_is_number((*member)->type) && !(*member)->bit_width && (*member)->offset >= end;
        end = (*member)->offset + (*member)->type->size;
    }
    return does;
}

Shape *signature_shape(Arena *arena, const Type *type) {
    Shape *shape = NEW(arena, Shape);
    bool is_tuple = type->kind == TYPE_ARRAY && type->members.count;
    if (type_is_address(type) && type->target)
        *shape = type_is_character(type->target) && !type->target->is_unsigned
                     ? (Shape){SHAPE_STRING}
                     : (Shape){SHAPE_LIST, .item = signature_shape(arena, type->target)};
    else if (type->kind == TYPE_INTEGER && (type->is_unsigned || type->size == 1))
        *shape = (Shape){SHAPE_INT, true, 0,
                         (double)((uint64_t)1 << MIN(type->size * 8 - !type->is_unsigned, 31)) - 1};
    else
        shape->kind = type->kind == TYPE_INTEGER   ? SHAPE_INT
                      : type->kind == TYPE_REAL    ? SHAPE_FLOAT
                      : type->kind == TYPE_BOOLEAN ? SHAPE_BOOL
                      : type->kind == TYPE_STRING  ? SHAPE_STRING
                      : is_tuple                   ? SHAPE_TUPLE
                                                   : SHAPE_UNKNOWN;
    for (size_t i = 0; is_tuple && i < type->members.count; i++)
        array_push(arena, &shape->members,
                   (Field){NULL, signature_shape(arena, type->members.items[i]->type)});
    for (size_t i = 0; holds_only_numbers(type) && i < type->members.count; i++) {
        const Symbol *member = type->members.items[i];
        shape->kind = SHAPE_RECORD;
        array_push(
            arena, &shape->members,
            (Field){str_terminated(arena, member->name), signature_shape(arena, member->type)});
    }
    shape->is_nullable = type->is_nullable;
    if (shape->kind == SHAPE_INT || shape->kind == SHAPE_FLOAT)
        shape->bits = (uint8_t)(MIN(type->size, sizeof(uint64_t)) * 8);
    shape->is_unsigned = type->is_unsigned;
    return shape;
}

// An array has no length of its own where it is an address. A string has its NUL.
static void pair_lengths(Arena *arena, const Node *function, Fields fields) {
    Symbols parameters = unit_parameters(arena, function);
    for (size_t i = 0; i < MIN(fields.count, parameters.count); i++) {
        const Field *list = &fields.items[i];
        const Symbol *length =
            list->shape->kind == SHAPE_LIST ? parameter_bounds(arena, function, i).length : NULL;
        array_each (field, &fields)
            if (length && str_is(length->name, field->name))
                field->shape =
                    arena_copy(arena, &(Shape){SHAPE_LENGTH, .of = list->name}, sizeof(Shape));
    }
}

Fields signature_fields(Arena *arena, const Node *function, size_t *required) {
    Parameters parameters = parameters_of(arena, function);
    Fields fields = {0};
    bool has_address = false;
    *required = 0;
    array_each (parameter, &parameters) {
        has_address |= parameter->type->kind == TYPE_POINTER;
        array_push(arena, &fields,
                   (Field){str_terminated(arena, parameter->name),
                           signature_shape(arena, parameter->type)});
        *required = parameter->is_optional ? *required : fields.count;
    }
    if (has_address)
        pair_lengths(arena, function, fields);
    return fields;
}
