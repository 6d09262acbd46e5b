// One more or one less.
#include "repair/propose/operator.h"

static bool is_sum(const Node *node) {
    return node->kind == NODE_BINARY && (node->op == OP_ADD || node->op == OP_SUBTRACT);
}

void operator_off_by_one(Proposer *proposer, const Node *node) {
    if (!is_read(node) || !may_be(node, SORT_NUMBER) || node_has(node, NODE_IS_TRUTH) ||
        op_is_comparison(node->op) || op_is_logical(node->op) || node->op == OP_NOT)
        return;
    // In a sum, one edit of the whole stands for the same edit of each term.
    const Node *parent = node_wrapped(node)->parent;
    bool is_literal = node->kind == NODE_NUMBER;
    bool ends_in_literal = is_sum(node) && node->kids[1]->kind == NODE_NUMBER;
    if ((is_sum(parent) && !(is_literal && parent->kids[0] == node)) ||
        (is_literal && parent->op == OP_NEGATE))
        return;
    bool is_bound =
        parent->kind == NODE_INDEX || parent->kind == NODE_SLICE || op_is_ordering(parent->op);
    RankWeight rule = is_literal || ends_in_literal ? RULE_OFFSET_LITERAL
                      : is_bound                    ? RULE_OFFSET_BOUND
                                                    : RULE_OFFSET_VALUE;
    // What may be no number at all, or no whole one, is less often off by one.
    bool is_doubtful = node->type->kind == TYPE_REAL ||
                       (node->type->kind == TYPE_UNKNOWN && !is_bound && !is_sum(node));
    RankFeatures features = FEATURES(rule, {FEATURE_OFFSET_NO_INTEGER, is_doubtful});
    int64_t value = 0;
    bool starts_sum =
        is_literal && is_sum(parent) && parent->op == OP_ADD && node_integer(node, &value);
    for (int offset = -1; offset <= 1; offset += 2) {
        if (starts_sum && value + offset == 0)
            propose_replacement(proposer, features, parent, parent->kids[1]);
        else
            propose_replacement(proposer, features, node,
                                make_offset(proposer->maker, node, offset));
    }
}
