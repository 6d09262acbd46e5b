#include "lang/lexical.h"
#include "lang/python/python.h"

bool python_starts_with_word(const Node *node, const char *word) {
    return str_is(lexical_first_word(node->text), word);
}

bool python_is_class(const Node *node) {
    return node->kind == NODE_STATEMENT && python_starts_with_word(node, "class");
}

bool python_is_comprehension(const Node *node) {
    return node->kind == NODE_EXPRESSION && node->count > 1 && node->origin &&
           node->origin->kids[1]->kind == NODE_VARIABLE;
}

bool python_is_docstring(const Node *node) {
    const Node *value = node->kind == NODE_EFFECT ? node_bare(node->kids[0]) : NULL;
    return value && value->kind == NODE_STRING && value->count == 0;
}

bool python_is_sharing(const Node *node) {
    return node->kind == NODE_STATEMENT &&
           (python_starts_with_word(node, "global") || python_starts_with_word(node, "nonlocal"));
}

bool python_is_link(const Node *node) {
    return node->kind == NODE_PART && node->op != OP_NONE;
}

// A default value belongs to the code around its function, so only a body counts as inside.
const Node *python_owner(const Node *node) {
    for (; node->parent; node = node->parent)
        if (node->role == ROLE_BODY &&
            (node->parent->kind == NODE_FUNCTION || python_is_class(node->parent)))
            return node->parent;
    return node;
}

void python_find_sharing(Arena *arena, const Node *body, Nodes *statements) {
    for (size_t i = 0; i < body->count; i++) {
        const Node *kid = body->kids[i];
        if (python_is_sharing(kid))
            array_push(arena, statements, kid);
        else if (!node_is_expression(kid) && kid->kind != NODE_FUNCTION && !python_is_class(kid))
            python_find_sharing(arena, kid, statements);
    }
}

bool python_ends_in_block(const Node *node) {
    while (node->kind != NODE_BLOCK && node->count && !node_is_expression(node))
        node = node->kids[node->count - 1];
    return node->kind == NODE_BLOCK;
}
