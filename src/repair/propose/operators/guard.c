// A statement that runs only under a condition.
#include "repair/propose/operator.h"

void operator_guard(Proposer *proposer, const Node *node) {
    // Guarding an `if` with no else is adding a clause to it.
    if (is_movable(node) && (node->kind != NODE_IF || node_kid(node, ROLE_ELSE)) && node->count > 0)
        propose_hole(proposer,
                     FEATURES(node->kind == NODE_EFFECT ? RULE_GUARD_EFFECT : RULE_GUARD_STATEMENT),
                     (Change){CHANGE_GUARD, node});
}
