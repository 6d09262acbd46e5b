// A part of an expression in place of the whole: without a call, a cast, a term or a clause.
#include "repair/propose/operator.h"

static void keep(Proposer *proposer, RankWeight rule, const Node *node, const Node *part) {
    bool fits = node_has(node, NODE_IS_TRUTH) || type_mismatch(node->type, part->type) >= 0;
    if (node_is_expression(part) && fits)
        propose_replacement(proposer, FEATURES(rule), node,
                            node_has(node, NODE_IS_TRUTH) ? part : node_bare(part));
}

void operator_unwrap(Proposer *proposer, const Node *node) {
    if (!is_read(node))
        return;
    if (node->kind == NODE_CAST)
        keep(proposer, RULE_DROP_CAST, node, node->kids[0]);
    if (node->kind == NODE_BINARY && !op_is_comparison(node->op)) {
        keep(proposer, op_is_logical(node->op) ? RULE_DROP_CLAUSE : RULE_KEEP_LEFT, node,
             node->kids[0]);
        keep(proposer, op_is_logical(node->op) ? RULE_DROP_CLAUSE : RULE_KEEP_RIGHT, node,
             node->kids[1]);
    }
    for (size_t i = 1; node->kind == NODE_CONDITIONAL && i < node->count; i++)
        keep(proposer, RULE_KEEP_ALTERNATIVE, node, node->kids[i]);
    for (size_t i = 1; node->kind == NODE_CALL && node->count <= 3 && i < node->count; i++)
        keep(proposer, node->count == 2 ? RULE_KEEP_SOLE_ARGUMENT : RULE_KEEP_ARGUMENT, node,
             node->kids[i]);
    if (node->kind == NODE_CALL && node->kids[0]->kind == NODE_FIELD)
        keep(proposer, RULE_DROP_METHOD, node, node->kids[0]->kids[0]);
    if (node->kind == NODE_INDEX || node->kind == NODE_FIELD)
        keep(proposer, RULE_DROP_ACCESS, node, node->kids[0]);
    if (node->kind == NODE_LIST && node->count == 1)
        keep(proposer, RULE_KEEP_SOLE_ITEM, node, node->kids[0]);
}
