// The two sides of an operator, an assignment or a conditional, the other way round.
#include "repair/propose/operator.h"

static bool order_matters(const Node *node) {
    switch (node->op) {
    case OP_SUBTRACT:
    case OP_DIVIDE:
    case OP_FLOOR_DIVIDE:
    case OP_REMAINDER:
    case OP_POWER:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_IN:
    case OP_NOT_IN:
    case OP_COALESCE:
    case OP_AND:
    case OP_OR: return true;
    case OP_ADD: return !type_is_number(node->type) && node->type->kind != TYPE_POINTER;
    default: return false;
    }
}

static void swap(Proposer *proposer, RankWeight rule, const Node *node, size_t first) {
    propose_replacement(proposer, FEATURES(rule), node,
                        make_swapped(proposer->maker, node, first, first + 1));
}

void operator_swap_operands(Proposer *proposer, const Node *node) {
    if (node->kind == NODE_BINARY && order_matters(node))
        swap(proposer, op_is_logical(node->op) ? RULE_SWAP_CLAUSES : RULE_SWAP_OPERANDS, node, 0);
    else if (node->kind == NODE_CONDITIONAL)
        swap(proposer, RULE_SWAP_ALTERNATIVES, node, 1);
    else if (node->kind == NODE_ASSIGN && node->op == OP_NONE && node_is_path(node->kids[1]))
        swap(proposer, RULE_SWAP_ASSIGNMENT, node, 0);
    else if (node->kind == NODE_INDEX && node->kids[0]->kind == NODE_INDEX)
        propose_changes(proposer, FEATURES(RULE_SWAP_INDEXES), 2,
                        (Change[]){{CHANGE_REPLACE, node->kids[0]->kids[1], node->kids[1]},
                                   {CHANGE_REPLACE, node->kids[1], node->kids[0]->kids[1]}})
            ->summary = "swap the two indexes";
    for (size_t i = 0; node->kind == NODE_LIST && node->count <= 4 && i + 1 < node->count; i++)
        swap(proposer, RULE_SWAP_ITEMS, node, i);
}
