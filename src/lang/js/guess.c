// Guesses what each variable holds: from its annotation, else from what it is given, else from how
// it is used. A guess only prunes edits, so where the signs conflict there is none.
#include "lang/js/js.h"

enum { PASSES = 3 }; // each carries a guess one assignment further

typedef struct {
    const Type *given, *used; // NULL until there is a sign
    bool is_annotated;
    bool is_open;  // it may be given a value of any type
    bool is_blank; // declared without a value
} Signs;

typedef struct {
    Arena *arena;
    Map signs; // by symbol
} Guesser;

static Signs *signs_of(const Guesser *guesser, const Symbol *symbol) {
    uintptr_t key = (uintptr_t)symbol;
    return map_get(&guesser->signs, KEY_OF(key));
}

static void note(const Type **known, const Type *type) {
    *known = *known ? js_either(*known, type) : type;
}

static const Type *used_by_member(const Node *field) {
    const JsBuiltin *builtin = js_builtin(field);
    if (str_is(field->kids[1]->text, "length"))
        return &js_sequence;
    return builtin ? builtin->receiver : NULL;
}

// What its place says of a name's value, or NULL.
static const Type *used_as(const Node *name) {
    const Node *node = node_wrapped(name);
    const Node *parent = node->parent;
    bool is_first = parent->kids[0] == node;
    if (parent->kind == NODE_CALL) {
        const JsBuiltin *builtin = js_builtin(parent->kids[0]);
        if (is_first)
            return js_is(parent, JS_IS_NEW) ? &js_other : &js_function;
        return builtin && builtin->owner ? builtin->receiver : NULL;
    }
    if (parent->kind == NODE_FIELD)
        return used_by_member(parent);
    if (parent->kind == NODE_INDEX)
        return is_first && type_is_number(parent->kids[1]->type) ? &js_sequence : NULL;
    if (parent->kind == NODE_VARIABLE && !is_first)
        return parent->kids[0]->type == &type_unknown ? NULL : parent->kids[0]->type;
    if (parent->kind == NODE_BINARY && op_is_ordering(parent->op))
        return type_is_number(parent->kids[is_first]->type) ? &js_number : NULL;
    bool is_arithmetic = (parent->op > OP_ADD && parent->op < OP_LESS) || parent->op == OP_NEGATE ||
                         parent->kind == NODE_UPDATE;
    return is_arithmetic ? &js_number : NULL;
}

// The value that a place is given, or NULL when that is not plain to see.
static const Node *given_to(const Node *name) {
    const Node *parent = name->parent;
    if (parent->kind == NODE_VARIABLE)
        return node_kid(parent, ROLE_VALUE);
    if (parent->kind == NODE_ASSIGN || parent->kind == NODE_UPDATE)
        return parent;
    return js_is(parent, JS_IS_DEFAULT) && parent->count == 2 ? parent->kids[1] : NULL;
}

static void read_name(const Guesser *guesser, const Node *name) {
    Signs *signs = signs_of(guesser, name->symbol);
    const Type *used = used_as(name);
    if (signs->used == &js_sequence && (used == &js_string || used == &js_array))
        signs->used = used;
    else if (used && (used != &js_sequence || !signs->used))
        note(&signs->used, used);
    if (!node_has(name, NODE_IS_PLACE))
        return;
    const Node *value = given_to(name);
    const Type *type = !value                         ? &type_unknown
                       : value->kind == NODE_FUNCTION ? &js_function
                                                      : value->type;
    if (!value && name->parent->kind == NODE_VARIABLE)
        signs->is_blank = true;
    else if (type == &type_unknown)
        signs->is_open = true;
    else
        note(&signs->given, type);
}

static void settle(Symbol *symbol, Signs *signs) {
    const Type *type = signs->given ? signs->given : signs->used;
    if (signs->given && signs->used && js_either(type, signs->used) == &type_unknown)
        type = NULL;
    if (type == &js_integer && (signs->is_open || symbol->is_parameter))
        type = &js_number;
    if (!signs->is_annotated)
        symbol->type = type ? type : &type_unknown;
    // It starts as undefined, which code may well test for.
    if (signs->is_blank && (symbol->type == &js_array || symbol->type == &js_object))
        symbol->type = &type_unknown;
    *signs = (Signs){.is_annotated = signs->is_annotated};
}

static void analyse_again(Arena *arena, Node *node) {
    for (size_t i = 0; i < node->count; i++)
        analyse_again(arena, (Node *)node->kids[i]);
    if (node_is_expression(node))
        js_analyse(arena, node);
}

static void gather_result(const Node *node, const Type **result) {
    if (node->kind == NODE_RETURN)
        note(result, node->count ? node->kids[0]->type : &type_unknown);
    for (size_t i = 0; i < node->count; i++)
        if (node->kids[i]->kind != NODE_FUNCTION && !node_is_expression(node->kids[i]))
            gather_result(node->kids[i], result);
}

// Only numbers and truth values are guessed: for any other result, an early return may be anything.
static const Type *result_of(const Node *function) {
    const Node *body = node_kid(function, ROLE_BODY);
    const Type *result = body && node_is_expression(body) ? body->type : NULL;
    gather_result(function, &result);
    bool is_plain = !js_is(function, JS_IS_ASYNC) && result &&
                    (type_is_number(result) || result == &type_boolean);
    return is_plain ? result : &type_unknown;
}

static void describe_function(Arena *arena, Node *function) {
    const Node *parent = function->parent;
    const Node *name = parent->kind == NODE_VARIABLE  ? parent->kids[0]
                       : js_is(function, JS_IS_ARROW) ? NULL
                                                      : node_kid(function, ROLE_NAME);
    Symbol *symbol = name ? (Symbol *)name->symbol : NULL;
    if (!symbol || !symbol->is_read_only || symbol->type->kind != TYPE_FUNCTION)
        return;
    Type *type = arena_copy(arena, &js_function, sizeof js_function);
    type->target = result_of(function);
    symbol->type = type;
    function->symbol = symbol;
}

void js_guess_types(Arena *arena, const Unit *unit) {
    Guesser guesser = {arena};
    array_each (symbol, &unit->symbols) {
        uintptr_t key = (uintptr_t)*symbol;
        Signs signs = {.is_annotated = (*symbol)->type != &type_unknown};
        map_put(arena, &guesser.signs, KEY_OF(key), arena_copy(arena, &signs, sizeof signs));
    }
    Nodes nodes = {0};
    node_collect(arena, unit->root, &nodes);
    for (int pass = 0; pass < PASSES; pass++) {
        array_each (node, &nodes)
            if ((*node)->kind == NODE_NAME && (*node)->symbol)
                read_name(&guesser, *node);
        array_each (symbol, &unit->symbols)
            settle((Symbol *)*symbol, signs_of(&guesser, *symbol));
        array_each (node, &nodes)
            if ((*node)->kind == NODE_FUNCTION)
                describe_function(arena, (Node *)*node);
        analyse_again(arena, (Node *)unit->root);
    }
    array_each (symbol, &unit->symbols)
        if ((*symbol)->is_read_only && (*symbol)->type->kind == TYPE_FUNCTION)
            ((Symbol *)*symbol)->kind = SYMBOL_FUNCTION;
    array_each (node, &nodes)
        if ((*node)->kind == NODE_VARIABLE && (*node)->count)
            ((Node *)*node)->symbol = (*node)->kids[0]->symbol;
    analyse_again(arena, (Node *)unit->root);
}
