// A name that a function binds anywhere is local in all of it. Modules that are imported whole get
// no symbol, as built-ins get none.
#include "lang/python/python.h"

typedef struct PythonScope {
    struct PythonScope *outer;
    enum { SCOPE_MODULE, SCOPE_CLASS, SCOPE_FUNCTION, SCOPE_COMPREHENSION } kind;
    const Node *body;
    Span span;
    Map symbols;
    Map shared; // the names after `global` and `nonlocal`, with that statement
} PythonScope;

typedef struct {
    Arena *arena;
    Symbols symbols;
    Map callees; // the names that are called anywhere
} Declarer;

Span python_function_scope(const Node *function) {
    const Node *body = function->kids[function->count - 1];
    // It starts a byte early, so as to lie outside a comprehension that is all of a lambda's body.
    return (Span){body->span.start - 1, body->span.end};
}

// Methods do not see the names of their class, and a symbol has one span, so it ends at the next.
static Span class_scope(const PythonScope *scope, const Node *name) {
    for (size_t i = 0; i < scope->body->count; i++) {
        const Node *kid = scope->body->kids[i];
        if (kid->span.end > name->span.start && python_ends_in_block(kid))
            return (Span){name->span.start, MAX(kid->span.start, name->span.end)};
    }
    return (Span){name->span.start, scope->span.end};
}

// NULL when the name belongs to a function further out.
static Symbol *bind_name(Declarer *declarer, PythonScope *scope, const Node *name) {
    const Node *sharing = map_get(&scope->shared, name->text);
    if (sharing && python_starts_with_word(sharing, "nonlocal"))
        return NULL;
    while (sharing && scope->outer)
        scope = scope->outer;
    Symbol *symbol = map_get(&scope->symbols, name->text);
    if (!symbol) {
        symbol = NEW(declarer->arena, Symbol);
        *symbol = (Symbol){SYMBOL_VARIABLE,
                           name->text,
                           &type_unknown,
                           scope->kind == SCOPE_CLASS ? class_scope(scope, name) : scope->span,
                           name->span,
                           .is_local = scope->kind >= SCOPE_FUNCTION,
                           .is_parameter = scope->kind == SCOPE_COMPREHENSION};
        map_put(declarer->arena, &scope->symbols, name->text, symbol);
        array_push(declarer->arena, &declarer->symbols, symbol);
    }
    if (name->type != &type_unknown)
        symbol->type = name->type;
    ((Node *)name)->symbol = symbol;
    return symbol;
}

static void walk(Declarer *declarer, PythonScope *scope, const Node *node);

static PythonScope scope_for(Arena *arena, PythonScope *outer, const Node *owner) {
    const Node *body = owner->kids[owner->count - 1];
    PythonScope scope = {outer, owner->kind == NODE_FUNCTION ? SCOPE_FUNCTION : SCOPE_CLASS, body,
                         python_function_scope(owner)};
    Nodes statements = {0};
    python_find_sharing(arena, body, &statements);
    array_each (statement, &statements)
        for (size_t i = 0; i < (*statement)->count; i++)
            map_put(arena, &scope.shared, (*statement)->kids[i]->text, *statement);
    return scope;
}

static void bind_callable(Declarer *declarer, PythonScope *scope, Node *owner, const Type *type) {
    Symbol *symbol = bind_name(declarer, scope, owner->kids[0]);
    if (symbol) {
        symbol->kind = SYMBOL_FUNCTION;
        symbol->type = type;
        symbol->is_read_only = true;
    }
    owner->symbol = symbol;
}

static void walk_function(Declarer *declarer, PythonScope *outer, Node *function) {
    Arena *arena = declarer->arena;
    bool is_named = function->precedence != PYTHON_LAMBDA;
    PythonScope scope = scope_for(arena, outer, function);
    Type *type = NEW(arena, Type);
    *type = (Type){TYPE_FUNCTION, "function", .target = function->kids[0]->type};
    for (size_t i = is_named; i + 1 < function->count; i++) {
        const Node *name = function->kids[i];
        if (name->kind == NODE_VARIABLE && name->count == 2)
            walk(declarer, outer, name->kids[1]);
        while (name->count)
            name = name->kids[0];
        Symbol *parameter = bind_name(declarer, &scope, name);
        if (parameter) {
            parameter->is_parameter = true;
            array_push(arena, &type->members, parameter);
        }
    }
    if (is_named)
        bind_callable(declarer, outer, function, type);
    walk(declarer, &scope, scope.body);
}

static void walk_class(Declarer *declarer, PythonScope *outer, Node *node) {
    PythonScope scope = scope_for(declarer->arena, outer, node);
    bind_callable(declarer, outer, node, &type_unknown);
    walk(declarer, &scope, scope.body);
}

// What an imported name is shows only in how it is used.
static void bind_imports(Declarer *declarer, PythonScope *scope, const Node *node) {
    Symbol *symbol = node_has(node, NODE_IS_PLACE) ? bind_name(declarer, scope, node) : NULL;
    if (symbol) {
        symbol->is_read_only = true;
        bool is_constant = true;
        for (size_t i = 0; i < node->text.size; i++)
            is_constant &= node->text.data[i] < 'a' || node->text.data[i] > 'z';
        if (!is_constant || map_get(&declarer->callees, node->text))
            symbol->kind = SYMBOL_FUNCTION;
    }
    for (size_t i = 0; i < node->count; i++)
        bind_imports(declarer, scope, node->kids[i]);
}

static void walk_kids(Declarer *declarer, PythonScope *scope, const Node *node) {
    bool is_walrus = node->kind == NODE_EXPRESSION && node->kids[0]->role == ROLE_NAME;
    PythonScope *home = scope;
    while (is_walrus && home->kind == SCOPE_COMPREHENSION)
        home = home->outer;
    for (size_t i = 0; i < node->count; i++)
        walk(declarer, i == 0 ? home : scope, node->kids[i]);
}

static void walk(Declarer *declarer, PythonScope *scope, const Node *node) {
    if (node->kind == NODE_NAME && node_has(node, NODE_IS_PLACE))
        bind_name(declarer, scope, node);
    if (node->count == 0)
        return;
    if (node->kind == NODE_FUNCTION)
        walk_function(declarer, scope, (Node *)node);
    else if (python_is_class(node))
        walk_class(declarer, scope, (Node *)node);
    else if (python_is_comprehension(node))
        walk_kids(declarer, &(PythonScope){scope, SCOPE_COMPREHENSION, node, node->span}, node);
    else if (node->kind == NODE_STATEMENT && python_starts_with_word(node, "from"))
        bind_imports(declarer, scope, node);
    else
        walk_kids(declarer, scope, node);
}

static void find_callees(Declarer *declarer, const Node *node) {
    if (node->kind == NODE_CALL && node->kids[0]->kind == NODE_NAME)
        map_add(declarer->arena, &declarer->callees, node->kids[0]->text);
    for (size_t i = 0; i < node->count; i++)
        find_callees(declarer, node->kids[i]);
}

Symbols python_declare(Arena *arena, const Node *root) {
    Declarer declarer = {arena};
    find_callees(&declarer, root);
    walk(&declarer, &(PythonScope){NULL, SCOPE_MODULE, root, root->span}, root);
    return declarer.symbols;
}
