// Guessing the types of variables. A wrong guess prunes the right edit, so a variable gets a type
// only when all its bindings agree, or when it is used as nothing but a number can be.
#include "lang/python/python.h"

enum { MAX_PASSES = 4 };

const Type python_int = {TYPE_INTEGER, "int"}, python_float = {TYPE_REAL, "float"},
           python_bool = {TYPE_BOOLEAN, "bool"}, python_str = {TYPE_STRING, "str"},
           python_list = {TYPE_ARRAY, "list"}, python_tuple = {TYPE_ARRAY, "tuple"},
           python_set = {TYPE_ARRAY, "set"}, python_dict = {TYPE_ARRAY, "dict"},
           python_slice = {TYPE_OTHER, "slice"};

const Type *python_annotated(Str annotation) {
    static const struct {
        const char *names;
        const Type *type;
    } known[] = {
        {"int", &python_int},     {"float", &python_float},    {"bool", &python_bool},
        {"str", &python_str},     {"list List", &python_list}, {"tuple Tuple", &python_tuple},
        {"set Set", &python_set}, {"dict Dict", &python_dict},
    };
    if (str_contains(annotation, STR("None")))
        return &type_unknown;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (str_is_one_of(str_before(annotation, "["), known[i].names))
            return known[i].type;
    return &type_unknown;
}

bool python_is_container(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRING;
}

typedef struct {
    const Type *bound; // what its bindings so far agree on; NULL before the first
    bool is_settled;   // by an annotation
    bool is_counted;   // used as a number
    bool is_nullable;
} TypeSigns;

typedef struct {
    Arena *arena;
    Map signs; // by symbol
    bool has_changed;
} Guesser;

static TypeSigns *signs_of(Guesser *guesser, const Symbol *symbol) {
    uintptr_t key = (uintptr_t)symbol;
    TypeSigns *signs = map_get(&guesser->signs, KEY_OF(key));
    if (!signs) {
        signs = NEW(guesser->arena, TypeSigns);
        signs->is_settled = symbol->type != &type_unknown || symbol->kind != SYMBOL_VARIABLE;
        map_put(guesser->arena, &guesser->signs, KEY_OF(key), signs);
    }
    return signs;
}

static const Type *joined(const Type *a, const Type *b) {
    if (!a || a == b)
        return b;
    return type_is_number(a) && type_is_number(b) ? &python_float : &type_unknown;
}

static bool is_call_of(const Node *node, const char *name) {
    return node->kind == NODE_CALL && !node->kids[0]->symbol && str_is(node->kids[0]->text, name);
}

static const Type *element_type(const Node *iterable) {
    return is_call_of(iterable, "range")   ? &python_int
           : iterable->type == &python_str ? &python_str
                                           : &type_unknown;
}

// The type of what a name receives where it is bound.
static const Type *received_type(const Node *name) {
    const Node *parent = name->parent;
    if (parent->kind == NODE_ASSIGN)
        return parent->type;
    if (parent->kind == NODE_VARIABLE)
        return parent->parent->kind == NODE_FUNCTION
                   ? &type_unknown
                   : element_type(parent->kids[parent->count - 1]);
    const Node *binder = parent->parent;
    if (parent->kind != NODE_LIST || binder->count != 2)
        return &type_unknown;
    const Node *source = binder->kids[1];
    if (binder->kind == NODE_VARIABLE && is_call_of(source, "enumerate") && node_index(name) == 0)
        return &python_int;
    bool is_parallel =
        binder->kind == NODE_ASSIGN && source->kind == NODE_LIST && source->count == parent->count;
    return is_parallel ? source->kids[node_index(name)]->type : &type_unknown;
}

static bool is_used_as_number(const Node *name) {
    const Node *parent = name->parent;
    if (parent->kind == NODE_SLICE || is_call_of(parent, "range") || parent->op == OP_NEGATE)
        return true;
    if (parent->kind != NODE_BINARY && parent->kind != NODE_ASSIGN)
        return false;
    Op op = parent->op;
    bool needs_numbers = op == OP_ADD || op == OP_SUBTRACT || op_is_ordering(op) ||
                         op == OP_FLOOR_DIVIDE || op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    return needs_numbers && parent->kids[parent->kids[0] == name]->kind == NODE_NUMBER;
}

static bool is_beside_none(const Node *name) {
    const Node *parent = name->parent;
    return parent->count == 2 && parent->kids[1]->kind == NODE_NULL;
}

static void weigh(Guesser *guesser, const Node *name) {
    TypeSigns *signs = signs_of(guesser, name->symbol);
    if (signs->is_settled)
        return;
    if (node_has(name, NODE_IS_PLACE))
        signs->bound = joined(signs->bound, received_type(name));
    signs->is_counted |= is_used_as_number(name);
    signs->is_nullable |= is_beside_none(name);
    const Type *type = signs->bound ? signs->bound : &type_unknown;
    if (type == &type_unknown && signs->is_counted && !signs->is_nullable)
        type = &python_int;
    guesser->has_changed |= type != name->symbol->type;
    ((Symbol *)name->symbol)->type = type;
}

static void weigh_bindings(Guesser *guesser, const Node *target) {
    if (target->kind == NODE_NAME && target->symbol && node_has(target, NODE_IS_PLACE))
        weigh(guesser, target);
    bool unpacks = target->kind == NODE_LIST || target->kind == NODE_PART;
    for (size_t i = 0; unpacks && i < target->count; i++)
        weigh_bindings(guesser, target->kids[i]);
}

// A value is analysed before the names that it is bound to are weighed.
static void visit(Guesser *guesser, Node *node) {
    if (node->kind == NODE_NAME && node->symbol && !node_has(node, NODE_IS_PLACE))
        weigh(guesser, node);
    bool binds_late = node->kind == NODE_ASSIGN || node->kind == NODE_VARIABLE;
    for (size_t i = 0; i < node->count; i++) {
        visit(guesser, (Node *)node->kids[i]);
        if (!binds_late && node->kind != NODE_LIST && node->kind != NODE_PART)
            weigh_bindings(guesser, node->kids[i]);
    }
    if (node_is_expression(node))
        python_analyse(guesser->arena, node);
    if (binds_late && node->count)
        weigh_bindings(guesser, node->kids[0]);
}

void python_guess_types(Arena *arena, const Unit *unit) {
    Guesser guesser = {arena, .has_changed = true};
    for (size_t pass = 0; pass < MAX_PASSES && guesser.has_changed; pass++) {
        guesser.has_changed = false;
        visit(&guesser, (Node *)unit->root);
    }
}
