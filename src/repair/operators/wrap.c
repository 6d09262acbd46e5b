// An expression inside one of the language's idioms: abs, min, max, a cast, floor, await.
#include "repair/operator.h"

#include <string.h>

enum { MAX_PARTNERS = 5 };

// x = y may have been meant as x = max(x, y).
static void wrap_with_partner(Proposer *proposer, const Node *node, const Wrapper *wrapper) {
    Maker maker = proposer->maker;
    const Node *parent = node->parent;
    if (parent->kind == NODE_ASSIGN && parent->op == OP_NONE &&
        !node_mentions(node, parent->kids[0]))
        propose_replacement(proposer, wrapper->cost - 1.2, node,
                            make_wrapped(maker, wrapper->pattern, parent->kids[0], node));
    propose_replacement(proposer, wrapper->cost - 0.8, node,
                        make_wrapped(maker, wrapper->pattern, node, make_integer(maker, 0)));
    for (size_t i = 0; i < MIN(proposer->scope.values.count, MAX_PARTNERS); i++) {
        const Node *partner = proposer->scope.values.items[i];
        if (partner->hash != node->hash && may_be(partner, wrapper->sort))
            propose_replacement(proposer, wrapper->cost, node,
                                make_wrapped(maker, wrapper->pattern, node, partner));
    }
}

// A cast changes a result only where it changes the arithmetic around it, or narrows a value.
static bool is_worth_casting(const Node *node, const Node *wrapped) {
    const Node *parent = node_wrapped(node)->parent;
    if (wrapped->kind != NODE_CAST || wrapped->type->size <= node->type->size)
        return true;
    if (parent->kind != NODE_BINARY || parent->kids[0] != node_wrapped(node))
        return parent->kind == NODE_CALL && wrapped->type->kind != node->type->kind;
    return wrapped->type->kind == TYPE_REAL
               ? parent->op == OP_DIVIDE || parent->op == OP_MULTIPLY
               : parent->op <= OP_MULTIPLY || parent->op == OP_SHIFT_LEFT;
}

void operator_wrap(Proposer *proposer, const Node *node) {
    if (!is_read(node) || node_is_literal(node) || node_has(node, NODE_IS_TRUTH) ||
        node->kind == NODE_ASSIGN || (node->kind == NODE_BINARY && node->op >= OP_LESS) ||
        node->op == OP_NOT)
        return;
    if (node->kind == NODE_NAME && !node->symbol && node->parent->kind == NODE_FIELD)
        return;
    for (const Wrapper *wrapper = proposer->syntax->wrappers; wrapper->pattern; wrapper++) {
        if (!may_be(node, wrapper->sort))
            continue;
        if (strstr(wrapper->pattern, "$1")) {
            if (is_whole_value(node))
                wrap_with_partner(proposer, node, wrapper);
            continue;
        }
        const Node *wrapped = make_wrapped(proposer->maker, wrapper->pattern, node, NULL);
        double guess = node->type->kind == TYPE_UNKNOWN && !is_whole_value(node) ? 0.8 : 0;
        if (wrapped && is_worth_casting(node, wrapped))
            propose_replacement(proposer, wrapper->cost + guess, node, wrapped);
    }
}
