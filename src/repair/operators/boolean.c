// The other truth value, a test in place of a constant one, or the opposite condition.
#include "repair/operator.h"

// A result that is always true may have had to depend on what is left over.
static void make_dependent(Proposer *proposer, const Node *node) {
    enum { MAX_VALUES = 5 };
    Maker maker = proposer->maker;
    for (size_t i = 0; i < MIN(proposer->scope.values.count, MAX_VALUES); i++) {
        const Node *value = proposer->scope.values.items[i];
        const Node *size = may_be(value, SORT_NUMBER) ? value : make_length(maker, value);
        propose_replacement(proposer, FEATURES(RULE_TEST_FOR_TRUTH), node,
                            make_binary(maker, size, node->value.bits ? OP_EQUAL : OP_GREATER,
                                        make_integer(maker, 0)));
    }
}

void operator_boolean(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    if (node->kind == NODE_BOOLEAN && node->parent->kind == NODE_RETURN)
        make_dependent(proposer, node);
    if (node->kind == NODE_BOOLEAN && proposer->syntax->has_characters) {
        // In C the words are macros, spelt in the file's own case.
        bool is_upper = node->text.data[0] < 'a';
        const char *word =
            node->value.bits ? (is_upper ? "FALSE" : "false") : (is_upper ? "TRUE" : "true");
        propose_replacement(proposer, FEATURES(RULE_OTHER_TRUTH), node,
                            make_leaf(maker, NODE_BOOLEAN, str_of(word)));
    } else if (node->kind == NODE_BOOLEAN) {
        propose_replacement(proposer, FEATURES(RULE_OTHER_TRUTH), node,
                            make_boolean(maker, !node->value.bits));
    }
    if (!is_read(node) || node_is_literal(node) || node->op == OP_NOT ||
        op_is_comparison(node->op) || node_wrapped(node)->parent->op == OP_NOT)
        return;
    if (node_has(node, NODE_IS_TRUTH) || node->type->kind == TYPE_BOOLEAN)
        propose_replacement(
            proposer,
            FEATURES(op_is_logical(node->op) ? RULE_NEGATE_COMPOUND : RULE_NEGATE_CONDITION), node,
            make_negation(maker, node));
    else if (node->parent->kind == NODE_RETURN && node->type->kind == TYPE_UNKNOWN)
        propose_replacement(proposer, FEATURES(RULE_NEGATE_RESULT), node,
                            make_negation(maker, node));
}
