// Annotations are read as text, since Python and TypeScript spell the few that matter almost alike.
#include "inputs/signature.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST = 8 };

static Str name_of(const Node *function) {
    const Node *holder = function->parent;
    const Node *name = node_kid(function, ROLE_NAME);
    if (function->symbol)
        return function->symbol->name;
    if ((!name || (name->symbol && name->symbol->is_parameter)) && holder && holder->count == 2 &&
        holder->kids[1] == function)
        name = holder->kids[0]->kind == NODE_FIELD ? holder->kids[0]->kids[1] : holder->kids[0];
    return name ? name->text : function->count ? function->kids[0]->text : STR("");
}

const Node *signature_find(Arena *arena, const Unit *unit, const char *name) {
    const char *dot = strrchr(name, '.');
    Nodes nodes = {0};
    const Node *found = NULL;
    node_collect(arena, unit->root, &nodes);
    array_each (node, &nodes)
        if ((*node)->kind == NODE_FUNCTION && str_is(name_of(*node), dot ? dot + 1 : name) &&
            (!found || !node_enclosing((*node)->parent, NODE_FUNCTION)))
            found = *node;
    return found;
}

// Moves the text up to the first of `stops` outside brackets from `rest` to `piece`. A bracket that
// closes nothing stops it too.
static void take_until(Str *rest, const char *stops, Str *piece) {
    size_t at = 0;
    for (int depth = 0; at < rest->size; at++) {
        char byte = rest->data[at];
        depth += (byte && strchr("([{<", byte)) - (byte && strchr(")]}>", byte));
        if (depth < 0 || (depth == 0 && byte && strchr(stops, byte)))
            break;
    }
    *piece = str_trim(str_slice(*rest, 0, at));
    *rest = str_from(*rest, at);
}

static Shape *shape_of_annotation(Arena *arena, Str text, size_t depth);

static Shape *shape_of_union(Arena *arena, Str text, const char *separator, size_t depth) {
    Shape *chosen = NULL;
    bool is_nullable = false;
    for (Str part; text.size; text = str_from(text, MIN(text.size, 1))) {
        take_until(&text, separator, &part);
        if (str_is_one_of(part, "None null undefined"))
            is_nullable = true;
        else if (!chosen)
            chosen = shape_of_annotation(arena, part, depth + 1);
    }
    chosen = chosen ? chosen : NEW(arena, Shape);
    chosen->is_nullable |= is_nullable;
    return chosen;
}

static void read_tuple(Arena *arena, Str inside, size_t depth, Shape *shape) {
    shape->kind = SHAPE_TUPLE;
    for (Str part; inside.size; inside = str_from(inside, MIN(inside.size, 1))) {
        take_until(&inside, ",", &part);
        if (str_is(part, "...") && shape->members.count)
            *shape = (Shape){SHAPE_LIST, .item = shape->members.items[0].shape};
        else
            array_push(arena, &shape->members,
                       (Field){NULL, shape_of_annotation(arena, part, depth + 1)});
    }
}

static Shape *shape_of_annotation(Arena *arena, Str text, size_t depth) {
    Shape *shape = NEW(arena, Shape);
    Str rest = text;
    Str name;
    take_until(&rest, "|", &name);
    if (depth > DEEPEST)
        return shape;
    if (rest.size)
        return shape_of_union(arena, text, "|", depth);
    if (str_starts_with(name, STR("readonly ")))
        name = str_from(name, strlen("readonly "));
    if (str_ends_with(name, STR("[]"))) {
        *shape = (Shape){SHAPE_LIST, .item = shape_of_annotation(
                                         arena, str_slice(name, 0, name.size - 2), depth + 1)};
        return shape;
    }
    size_t open = MIN(str_find(name, STR("[")), str_find(name, STR("<")));
    Str inside = open < name.size - 1 ? str_slice(name, open + 1, name.size - 1) : STR("");
    name = str_slice(name, 0, MIN(open, name.size));
    if (str_starts_with(name, STR("typing.")))
        name = str_from(name, strlen("typing."));
    if (str_is_one_of(name, "list List Sequence Iterable Array ReadonlyArray"))
        *shape = (Shape){SHAPE_LIST, .item = shape_of_annotation(arena, inside, depth + 1)};
    else if (inside.size && (name.size == 0 || str_is_one_of(name, "tuple Tuple")))
        read_tuple(arena, inside, depth, shape);
    else if (str_is_one_of(name, "Optional Union"))
        shape = shape_of_union(arena, inside, ",", depth);
    else // most uses of `number` are whole; an example with a fraction says otherwise
        shape->kind = str_is_one_of(name, "int number")     ? SHAPE_INT
                      : str_is(name, "float")               ? SHAPE_FLOAT
                      : str_is_one_of(name, "bool boolean") ? SHAPE_BOOL
                      : str_is_one_of(name, "str string")   ? SHAPE_STRING
                                                            : SHAPE_UNKNOWN;
    shape->is_nullable |= str_is(name, "Optional");
    return shape;
}

static Shape *shape_of_type(Arena *arena, const Type *type) {
    Shape *shape = NEW(arena, Shape);
    if (type_is_address(type) && type->target)
        *shape = type_is_character(type->target) && !type->target->is_unsigned
                     ? (Shape){SHAPE_STRING}
                     : (Shape){SHAPE_LIST, .item = shape_of_type(arena, type->target)};
    else if (type->kind == TYPE_INTEGER && (type->is_unsigned || type->size == 1))
        *shape = (Shape){SHAPE_INT, true, 0,
                         (double)((uint64_t)1 << MIN(type->size * 8 - !type->is_unsigned, 31)) - 1};
    else
        shape->kind = type->kind == TYPE_INTEGER   ? SHAPE_INT
                      : type->kind == TYPE_REAL    ? SHAPE_FLOAT
                      : type->kind == TYPE_BOOLEAN ? SHAPE_BOOL
                                                   : SHAPE_UNKNOWN;
    return shape;
}

bool signature_names_length(Arena *arena, Str name) {
    char *lower = (char *)str_terminated(arena, name);
    for (size_t i = 0; i < name.size; i++)
        lower[i] = (char)tolower((unsigned char)lower[i]);
    return str_is_one_of(str_of(lower), "n m n1 n2 na nb num nmemb") || strstr(lower, "len") ||
           strstr(lower, "size") || strstr(lower, "count");
}

// An array has no length of its own where it is an address, so the number beside it is taken to be.
static void pair_lengths(Arena *arena, Fields fields) {
    for (size_t i = 0; i < fields.count; i++) {
        Field *field = &fields.items[i];
        if (field->shape->kind != SHAPE_INT ||
            !signature_names_length(arena, str_of(field->name)) ||
            (i > 0 && field[-1].shape->kind == SHAPE_STRING))
            continue;
        const Field *list = i > 0 && field[-1].shape->kind == SHAPE_LIST                 ? field - 1
                            : i + 1 < fields.count && field[1].shape->kind == SHAPE_LIST ? field + 1
                                                                                         : NULL;
        if (list)
            field->shape =
                arena_copy(arena, &(Shape){SHAPE_LENGTH, .of = list->name}, sizeof(Shape));
    }
}

Fields signature_fields(Arena *arena, const Node *function, size_t *required) {
    const Unit *unit = function->unit;
    const Node *body = node_kid(function, ROLE_BODY);
    Span head = {function->span.start, body ? body->span.start : function->span.end};
    Symbols parameters = unit_parameters(arena, function);
    Fields fields = {0};
    bool has_address = false;
    *required = 0;
    array_each (each, &parameters) {
        const Symbol *parameter = *each;
        if (each == parameters.items && !parameter->type->size &&
            str_is_one_of(parameter->name, "self cls"))
            continue;
        Str before = str_slice(unit->source.bytes, head.start, parameter->declaration.end);
        // A declaration ends before its name in C, and after it elsewhere.
        before.size -= str_ends_with(before, parameter->name) ? parameter->name.size : 0;
        size_t name_end = head.start + before.size + parameter->name.size;
        Str rest = str_trim(str_slice(unit->source.bytes, MIN(name_end, head.end), head.end));
        bool is_typed = parameter->type->size || parameter->type->kind == TYPE_POINTER;
        if (!is_typed && (str_ends_with(before, STR("*")) || str_ends_with(before, STR("..."))))
            break;
        bool is_optional = str_starts_with(rest, STR("?"));
        Str annotation = {0};
        rest = str_from(rest, is_optional);
        if (str_starts_with(rest, STR(":"))) {
            rest = str_from(rest, 1);
            take_until(&rest, ",=", &annotation);
        }
        is_optional |= str_starts_with(rest, STR("=")) && !str_starts_with(rest, STR("=>"));
        has_address |= parameter->type->kind == TYPE_POINTER;
        array_push(arena, &fields,
                   (Field){str_terminated(arena, parameter->name),
                           is_typed ? shape_of_type(arena, parameter->type)
                                    : shape_of_annotation(arena, annotation, 0)});
        *required = is_optional ? *required : fields.count;
    }
    if (has_address)
        pair_lengths(arena, fields);
    return fields;
}
