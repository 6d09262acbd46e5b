// The other truth value, a test in place of a constant one, or the opposite condition.
#include "repair/propose/operator.h"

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
    for (const char *const *pair = proposer->syntax->truth_pairs;
         node->kind == NODE_BOOLEAN && *pair; pair++) {
        Str rest = str_is_one_of(node->text, *pair) ? str_of(*pair) : STR("");
        for (Str word; str_next(&rest, ' ', &word);)
            propose_replacement(proposer, FEATURES(RULE_OTHER_TRUTH), node,
                                make_leaf(maker, NODE_BOOLEAN, str_copy(maker.arena, word)));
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
