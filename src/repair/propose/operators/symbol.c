// Another operator: < for <=, + for -, | for &, += for =, -- for ++, == for =.
#include "repair/propose/operator.h"

// Operators that stand in for each other, by family. Of two that hold a pair, the cheaper counts.
static const struct {
    Op members[8];
    RankWeight rule;
} families[] = {
    {{OP_LESS, OP_LESS_EQUAL}, RULE_OP_LESS_STRICTNESS},
    {{OP_GREATER, OP_GREATER_EQUAL}, RULE_OP_GREATER_STRICTNESS},
    {{OP_LESS, OP_GREATER}, RULE_OP_STRICT_DIRECTION},
    {{OP_LESS_EQUAL, OP_GREATER_EQUAL}, RULE_OP_LAX_DIRECTION},
    {{OP_EQUAL, OP_NOT_EQUAL}, RULE_OP_EQUALITY_NEGATED},
    {{OP_LOOSE_EQUAL, OP_LOOSE_NOT_EQUAL}, RULE_OP_LOOSE_EQUALITY_NEGATED},
    {{OP_EQUAL, OP_LOOSE_EQUAL, OP_IS}, RULE_OP_EQUALITY_KIND},
    {{OP_NOT_EQUAL, OP_LOOSE_NOT_EQUAL, OP_IS_NOT}, RULE_OP_INEQUALITY_KIND},
    {{OP_IS, OP_IS_NOT}, RULE_OP_IDENTITY_NEGATED},
    {{OP_IN, OP_NOT_IN}, RULE_OP_MEMBERSHIP_NEGATED},
    {{OP_EQUAL, OP_IN}, RULE_OP_EQUALITY_OR_MEMBERSHIP},
    {{OP_NOT_EQUAL, OP_NOT_IN}, RULE_OP_INEQUALITY_OR_MEMBERSHIP},
    {{OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL, OP_EQUAL, OP_NOT_EQUAL},
     RULE_OP_ANY_COMPARISON},
    {{OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL, OP_LOOSE_EQUAL, OP_LOOSE_NOT_EQUAL},
     RULE_OP_ANY_LOOSE_COMPARISON},
    {{OP_AND, OP_OR}, RULE_OP_CONNECTIVE},
    {{OP_OR, OP_COALESCE}, RULE_OP_FALLBACK_KIND},
    {{OP_AND, OP_BIT_AND}, RULE_OP_LOGICAL_OR_BITWISE_AND},
    {{OP_OR, OP_BIT_OR}, RULE_OP_LOGICAL_OR_BITWISE_OR},
    {{OP_ADD, OP_SUBTRACT}, RULE_OP_PLUS_OR_MINUS},
    {{OP_DIVIDE, OP_FLOOR_DIVIDE}, RULE_OP_DIVISION_KIND},
    {{OP_MULTIPLY, OP_DIVIDE, OP_FLOOR_DIVIDE, OP_REMAINDER}, RULE_OP_ANY_MULTIPLICATIVE},
    {{OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_FLOOR_DIVIDE, OP_REMAINDER},
     RULE_OP_ANY_ARITHMETIC},
    {{OP_MULTIPLY, OP_POWER, OP_BIT_XOR}, RULE_OP_POWER},
    {{OP_BIT_AND, OP_BIT_OR, OP_BIT_XOR}, RULE_OP_ANY_BITWISE},
    {{OP_SHIFT_LEFT, OP_SHIFT_RIGHT, OP_SHIFT_UNSIGNED}, RULE_OP_ANY_SHIFT},
    {{OP_ADD, OP_BIT_OR}, RULE_OP_PLUS_OR_BITWISE_OR},
    {{OP_NEGATE, OP_COMPLEMENT}, RULE_OP_MINUS_OR_COMPLEMENT},
    {{OP_NOT, OP_COMPLEMENT}, RULE_OP_NOT_OR_COMPLEMENT},
    {{OP_INCREMENT, OP_DECREMENT}, RULE_OP_STEP_DIRECTION},
};

static bool is_member(const Op *members, Op op) {
    while (*members && *members != op)
        members++;
    return *members != OP_NONE;
}

// Making < into <= is like making > into >=.
static uint64_t strictness_change(Op from, Op to) {
    if (!op_is_ordering(from) || !op_is_ordering(to) || (from - OP_LESS) / 2 != (to - OP_LESS) / 2)
        return 0;
    return to > from ? 1 : 2;
}

static void propose_op(Proposer *proposer, const Node *node, Op op, RankWeight rule) {
    // Addresses that are compared for equality need not lie in one object, and then have no order.
    bool orders_addresses = op_is_ordering(op) && !op_is_ordering(node->op) &&
                            node->kids[0]->type->kind == TYPE_POINTER;
    if (orders_addresses) {
        const Type *target = node->kids[0]->type->target;
        if (target->kind == TYPE_FUNCTION || target->kind == TYPE_RECORD ||
            node->kids[1]->type->kind != TYPE_POINTER || node->kids[1]->kind == NODE_NULL)
            return;
    }
    Edit *edit =
        propose_replacement(proposer, FEATURES(rule, {FEATURE_ORDERS_ADDRESSES, orders_addresses}),
                            node, make_with_op(proposer->maker, node, op));
    edit->likeness[0] = likeness_of(proposer, node->op, op);
    edit->likeness[2] = likeness_of(proposer, node->hash, op);
    if (strictness_change(node->op, op))
        edit->likeness[1] = likeness_of(proposer, OP_COUNT, strictness_change(node->op, op));
}

static void propose_family(Proposer *proposer, const Node *node) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (!is_member(families[i].members, node->op))
            continue;
        for (const Op *op = families[i].members; *op; op++) {
            bool is_compound = *op < OP_LESS || (node->op >= OP_AND && *op >= OP_AND);
            bool is_looser =
                (*op == OP_LOOSE_EQUAL || *op == OP_LOOSE_NOT_EQUAL) && op_is_ordering(node->op);
            if (*op != node->op && !is_looser && (node->kind != NODE_ASSIGN || is_compound))
                propose_op(proposer, node, *op, families[i].rule);
        }
    }
}

static void propose_assignments(Proposer *proposer, const Node *node) {
    if (node->op != OP_NONE) {
        propose_op(proposer, node, OP_NONE, RULE_ASSIGN_PLAIN);
    } else if (node_has(node, NODE_IS_TRUTH)) {
        const Node *test = make_binary(proposer->maker, node->kids[0], OP_EQUAL, node->kids[1]);
        propose_replacement(proposer, FEATURES(RULE_COMPARE_NOT_ASSIGN), node, test)->likeness[0] =
            likeness_of(proposer, OP_NONE, OP_EQUAL);
    } else if (node_is_path(node->kids[0])) {
        propose_op(proposer, node, OP_ADD, RULE_ASSIGN_SUM);
        propose_op(proposer, node, OP_SUBTRACT, RULE_ASSIGN_DIFFERENCE);
        propose_op(proposer, node, OP_MULTIPLY, RULE_ASSIGN_PRODUCT);
        propose_op(proposer, node, OP_BIT_OR, RULE_ASSIGN_BITS);
    }
}

static void propose_updates(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    bool is_up = node->op == OP_INCREMENT;
    if (is_read(node)) {
        bool is_prefix = node->op_span.start == node->span.start;
        const char *pattern = format(maker.arena, is_prefix ? "@0%s" : "%s@0", is_up ? "++" : "--");
        propose_replacement(proposer, FEATURES(RULE_STEP_OTHER_SIDE), node,
                            make_pattern(maker, NODE_UPDATE, pattern, 1, node->kids));
    } else {
        const Node *by_two =
            make_assign(maker, node->kids[0], is_up ? OP_ADD : OP_SUBTRACT, make_integer(maker, 2));
        propose_replacement(proposer, FEATURES(RULE_STEP_BY_TWO), node, by_two);
    }
}

void operator_symbol(Proposer *proposer, const Node *node) {
    if (node->op != OP_NONE)
        propose_family(proposer, node);
    if (node->kind == NODE_ASSIGN)
        propose_assignments(proposer, node);
    if (node->kind == NODE_UPDATE)
        propose_updates(proposer, node);
    // text.trim() changes nothing unless its result is kept.
    bool is_method = node->kind == NODE_CALL && node->kids[0]->kind == NODE_FIELD;
    if (is_method && node->parent->kind == NODE_EFFECT && proposer->syntax->has_sequences &&
        node_is_path(node->kids[0]->kids[0]))
        propose_replacement(proposer, FEATURES(RULE_KEEP_METHOD_RESULT), node,
                            make_assign(proposer->maker, node->kids[0]->kids[0], OP_NONE, node));
    if (node->kind == NODE_BINARY && node->parent->kind == NODE_EFFECT &&
        node_is_path(node->kids[0])) {
        Op op = node->op < OP_LESS ? node->op : OP_NONE;
        propose_replacement(proposer, FEATURES(RULE_ASSIGN_NOT_DISCARD), node,
                            make_assign(proposer->maker, node->kids[0], op, node->kids[1]));
    }
}
