// The same operands and operators, grouped as they may have been meant.
#include "repair/propose/operator.h"

static bool is_associative(Op op) {
    return op == OP_ADD || op == OP_MULTIPLY || op_is_logical(op) ||
           (op >= OP_BIT_AND && op <= OP_BIT_XOR);
}

// (a x b) y c becomes a x (b y c), and the reverse.
static void rotate(Proposer *proposer, const Node *node, size_t side) {
    Maker maker = proposer->maker;
    const Node *inner = node_bare(node->kids[side]);
    if (inner->kind != NODE_BINARY || (inner->op == node->op && is_associative(node->op)))
        return;
    bool mixes = op_is_logical(node->op) != op_is_logical(inner->op);
    if (mixes || (op_is_comparison(node->op) && inner->op < OP_BIT_AND))
        return;
    const Node *lower = make_with_kid(maker, node, side, inner->kids[1 - side]);
    propose_replacement(proposer, FEATURES(RULE_REGROUP), node,
                        make_with_kid(maker, inner, 1 - side, lower));
}

// (a x b) y c becomes (a y c) x b: b was not meant to be under y.
static void take_out(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    const Node *inner = node_bare(node->kids[0]);
    if (inner == node->kids[0] || inner->kind != NODE_BINARY || inner->op == node->op ||
        op_is_comparison(node->op) || op_is_comparison(inner->op))
        return;
    const Node *lower = make_with_kid(maker, node, 0, inner->kids[0]);
    propose_replacement(proposer, FEATURES(RULE_TAKE_OUT_OF_GROUP), node,
                        make_with_kid(maker, inner, 0, lower));
}

// !a == b becomes !(a == b), and the reverse.
static void move_prefix(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    const Node *first = node_bare(node->kids[0]);
    if (node->kind == NODE_BINARY ? first->kind == NODE_UNARY && first->op != OP_ADDRESS
                                  : first->kind == NODE_BINARY)
        propose_replacement(
            proposer, FEATURES(RULE_MOVE_PREFIX), node,
            make_with_kid(maker, first, 0, make_with_kid(maker, node, 0, first->kids[0])));
}

// a < b < c becomes a < b && b < c, and x == 1 || 2 becomes x == 1 || x == 2.
static void distribute(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    const Node *left = node_bare(node->kids[0]);
    if (op_is_comparison(node->op) && op_is_comparison(left->op) && left == node->kids[0]) {
        const Node *second = make_with_kid(maker, node, 0, left->kids[1]);
        propose_replacement(proposer, FEATURES(RULE_DISTRIBUTE_COMPARISON), node,
                            make_binary(maker, left, OP_AND, second))
            ->likeness[0] = likeness_of(proposer, 0, 0);
    }
    while (op_is_logical(left->op))
        left = node_bare(left->kids[0]);
    const Node *last = node->kids[1];
    if (op_is_logical(node->op) && op_is_comparison(left->op) && node_is_literal(node_bare(last)))
        propose_replacement(proposer, FEATURES(RULE_DISTRIBUTE_COMPARISON), last,
                            make_with_kid(maker, left, 1, last))
            ->likeness[0] = likeness_of(proposer, 0, 1);
}

void operator_regroup(Proposer *proposer, const Node *node) {
    if (node->kind == NODE_BINARY) {
        rotate(proposer, node, 0);
        rotate(proposer, node, 1);
        take_out(proposer, node);
        distribute(proposer, node);
    }
    if (node->kind == NODE_BINARY || node->kind == NODE_UNARY || node->kind == NODE_CAST)
        move_prefix(proposer, node);
}
