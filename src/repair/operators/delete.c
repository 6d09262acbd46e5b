// Without a statement.
#include "repair/operator.h"

void operator_delete(Proposer *proposer, const Node *node) {
    if (!is_movable(node) || str_is(node->text, proposer->syntax->empty_statement) ||
        str_is(node->text, ";"))
        return;
    double cost = 2.6 + MIN((double)node->size / 40, 1.5);
    propose_change(proposer, cost, (Change){CHANGE_DELETE, node})->likeness[0] =
        likeness_of(proposer, node->hash, 0);
}
