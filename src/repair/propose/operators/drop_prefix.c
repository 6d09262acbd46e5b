// Without a !, -, ~ or *, or with a minus sign.
#include "repair/propose/operator.h"

void operator_drop_prefix(Proposer *proposer, const Node *node) {
    if (node->kind == NODE_UNARY) {
        const Node *operand = node->kids[0];
        if (node->op == OP_NOT || type_mismatch(node->type, operand->type) >= 0)
            propose_replacement(proposer, FEATURES(RULE_DROP_PREFIX), node, node_bare(operand));
        return;
    }
    int64_t integer;
    if (!is_read(node) || !may_be(node, SORT_NUMBER) || node->type->is_unsigned ||
        node_has(node, NODE_IS_TRUTH) || (node_integer(node, &integer) && integer == 0) ||
        str_starts_with(node->text, STR("'")))
        return;
    Op outer = node_wrapped(node)->parent->op;
    bool is_term = node_wrapped(node)->parent->kind != NODE_ASSIGN &&
                   (outer == OP_ADD || outer == OP_SUBTRACT);
    if (outer != OP_NEGATE && !is_term && node->op < OP_LESS)
        propose_replacement(
            proposer, FEATURES(node->kind == NODE_NUMBER ? RULE_MINUS_LITERAL : RULE_MINUS_VALUE),
            node, make_unary(proposer->maker, OP_NEGATE, node));
}
