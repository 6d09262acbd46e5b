// Without a statement.
#include "repair/propose/operator.h"

void operator_delete(Proposer *proposer, const Node *node) {
    if (!is_movable(node) || str_is(node->text, proposer->syntax->empty_statement) ||
        str_is(node->text, ";"))
        return;
    RankFeatures features =
        FEATURES(RULE_DELETE, {FEATURE_DELETED_SIZE, MIN((double)node->size / 40, 1.5)});
    propose_change(proposer, features, (Change){CHANGE_DELETE, node})->likeness[0] =
        likeness_of(proposer, node->hash, 0);
}
