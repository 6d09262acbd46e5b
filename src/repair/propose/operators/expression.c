// A new expression, or more arithmetic on this one, for synthesis to find.
#include "repair/propose/operator.h"

void operator_expression(Proposer *proposer, const Node *node) {
    if (!is_read(node) || !may_be(node, SORT_NUMBER) || node_has(node, NODE_IS_TRUTH) ||
        (node->kind == NODE_BINARY && node->op >= OP_LESS) || node->op == OP_NOT)
        return;
    const Node *parent = node_wrapped(node)->parent;
    bool is_part = parent->kind == NODE_BINARY && !op_is_comparison(parent->op);
    bool is_object =
        (parent->kind == NODE_FIELD || parent->kind == NODE_INDEX) && parent->kids[0] == node;
    if (node_has(node, NODE_IS_FORMULA) && !is_object && (!is_part || node->kind == NODE_NUMBER))
        propose_hole(proposer, FEATURES(RULE_REPLACE_EXPRESSION), (Change){CHANGE_REPLACE, node});
}
