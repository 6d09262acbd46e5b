#include "lang/node.h"

#include "lang/unit.h"

static uint64_t mix(uint64_t hash, uint64_t more) {
    hash = (hash ^ more) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

// Whether the kind, the operator and the kids say all that the node means.
static bool is_structural(const Node *node) {
    switch (node->kind) {
    case NODE_UNARY:
    case NODE_BINARY:
    case NODE_CONDITIONAL:
    case NODE_ASSIGN:
    case NODE_CALL:
    case NODE_INDEX:
    case NODE_FIELD:
    case NODE_EFFECT:
    case NODE_RETURN: return true;
    default: return false;
    }
}

void node_summarise(Node *node) {
    uint64_t hash = mix(node->kind + 1U, (uint64_t)node->op << 8);
    if (!is_structural(node))
        hash = str_hash(node->text, hash);
    node->size = 1;
    for (size_t i = 0; i < node->count; i++) {
        const Node *kid = node->kids[i];
        hash = mix(hash, kid->hash);
        node->size += kid->size;
        if (kid->kind != NODE_FUNCTION)
            node->flags |= kid->flags & (NODE_HAS_UNIQUE | NODE_HAS_JUMP);
    }
    node->hash = node->kind == NODE_PAREN ? node->kids[0]->hash : hash;
}

const Node *node_bare(const Node *node) {
    while (node->kind == NODE_PAREN)
        node = node->kids[0];
    return node;
}

bool node_is_path(const Node *node) {
    switch (node->kind) {
    case NODE_NAME: return !node->symbol || node->symbol->kind == SYMBOL_VARIABLE;
    case NODE_INDEX:
    case NODE_FIELD: return true;
    case NODE_UNARY: return node->op == OP_DEREFERENCE;
    default: return false;
    }
}

bool node_mentions(const Node *tree, const Node *part) {
    if (tree->hash == part->hash)
        return true;
    for (size_t i = 0; i < tree->count; i++)
        if (node_mentions(tree->kids[i], part))
            return true;
    return false;
}

bool node_names(const Node *tree, Str name) {
    bool found = tree->kind == NODE_NAME && str_equal(tree->text, name);
    for (size_t i = 0; !found && i < tree->count; i++)
        found = node_names(tree->kids[i], name);
    return found;
}

bool node_holds(const Node *tree, bool (*test)(const Node *node)) {
    bool found = test(tree);
    for (size_t i = 0; !found && i < tree->count; i++)
        found = node_holds(tree->kids[i], test);
    return found;
}

Str node_callee_name(const Node *call) {
    const Node *callee = call->kids[0];
    return callee->kind == NODE_FIELD ? callee->kids[1]->text : callee->text;
}

bool node_integer(const Node *node, int64_t *integer) {
    WireValue value = node->value;
    if (value.kind >= WIRE_INT32 && value.kind <= WIRE_UINT64) {
        *integer = value.integer;
        return true;
    }
    if (value.kind != WIRE_FLOAT64 || node->type->kind != TYPE_INTEGER)
        return false;
    if (!(value.real > -0x1p53 && value.real < 0x1p53))
        return false;
    *integer = (int64_t)value.real;
    return true;
}

void node_collect(Arena *arena, const Node *tree, Nodes *nodes) {
    array_push(arena, nodes, tree);
    for (size_t i = 0; i < tree->count; i++)
        node_collect(arena, tree->kids[i], nodes);
}

const Node *node_kid(const Node *node, NodeRole role) {
    for (size_t i = 0; i < node->count; i++)
        if (node->kids[i]->role == role)
            return node->kids[i];
    return NULL;
}

size_t node_index(const Node *node) {
    size_t index = 0;
    while (node->parent->kids[index] != node)
        index++;
    return index;
}

static const Node *neighbour(const Node *statement, size_t step) {
    const Node *block = statement->parent;
    if (!block || block->kind != NODE_BLOCK)
        return NULL;
    size_t index = node_index(statement) + step;
    return index < block->count && node_is_statement(block->kids[index]) ? block->kids[index]
                                                                         : NULL;
}

const Node *node_next(const Node *statement) {
    return neighbour(statement, 1);
}

const Node *node_previous(const Node *statement) {
    return neighbour(statement, SIZE_MAX);
}

const Node *node_enclosing(const Node *node, NodeKind kind) {
    while (node && node->kind != kind)
        node = node->kind == NODE_FUNCTION ? NULL : node->parent;
    return node;
}

const Node *node_loop(const Node *node) {
    for (; node->parent && node->kind != NODE_FUNCTION; node = node->parent)
        if (node_is_loop(node->parent) && node->role == ROLE_BODY)
            return node->parent;
    return NULL;
}

const Node *node_statement(const Node *node) {
    while (node && !node_is_marked(node))
        node = node->parent;
    return node;
}

const Node *node_wrapped(const Node *node) {
    while (node->parent && node->parent->kind == NODE_PAREN)
        node = node->parent;
    return node;
}

bool node_is_within(const Node *node, const Node *ancestor) {
    while (node && node != ancestor)
        node = node->parent;
    return node != NULL;
}

bool node_is_marked(const Node *node) {
    if (node_has(node, NODE_IS_FIXED | NODE_IS_FROZEN | NODE_IS_NO_SITE))
        return false;
    bool is_function_body = node->role == ROLE_BODY && node->parent->kind == NODE_FUNCTION;
    return node_is_statement(node) || (is_function_body && node_is_expression(node));
}

bool node_is_else_if(const Node *node) {
    return node->kind == NODE_IF && node->role == ROLE_ELSE;
}

bool node_starts_line(const Node *node) {
    const char *bytes = node->unit->source.bytes.data;
    uint32_t at = node->span.start;
    while (at && (bytes[at - 1] == ' ' || bytes[at - 1] == '\t'))
        at--;
    return at == 0 || bytes[at - 1] == '\n';
}
