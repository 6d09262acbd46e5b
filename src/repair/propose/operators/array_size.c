// A larger array, also when its size is a macro.
#include "repair/propose/operator.h"

static bool is_used_as_size(const Node *node, const Symbol *symbol, bool in_size) {
    in_size |= node->role == ROLE_SIZE;
    bool is_used = in_size && node->symbol == symbol;
    for (size_t i = 0; !is_used && i < node->count; i++)
        is_used = is_used_as_size(node->kids[i], symbol, in_size);
    return is_used;
}

void operator_array_size(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    const Symbol *defined =
        node->parent && node->parent->kind == NODE_VARIABLE ? node->parent->symbol : NULL;
    bool is_macro = defined && defined->kind == SYMBOL_CONSTANT && node_has(node, NODE_IS_FIXED);
    if (node->role != ROLE_SIZE && !(is_macro && is_used_as_size(node->unit->root, defined, false)))
        return;
    int64_t size;
    bool is_known = node->kind == NODE_NUMBER && node_integer(node, &size) && size < 10000000;
    const Node *larger[] = {
        make_offset(maker, node, 1),
        is_known ? make_integer(maker, size * 2)
                 : make_binary(maker, make_integer(maker, 2), OP_MULTIPLY, node),
        is_known ? make_integer(maker, size * 10) : NULL,
        is_known && size < 1000 ? make_integer(maker, size * 1000) : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(larger); i++)
        propose_replacement(proposer,
                            FEATURES(RULE_LARGER_ARRAY, {FEATURE_ARRAY_GROWTH, (double)i}), node,
                            larger[i])
            ->likeness[1] = likeness_of(proposer, i, 0);
}
