// Another variable, element or field of a fitting type, to read or to write.
#include "repair/operator.h"

// A variable that its own statement mentions already is a less likely stand-in: a < a.
static double repetition_cost(const Node *node, const Node *value) {
    const Node *parent = node_wrapped(node)->parent;
    if (parent->kind != NODE_BINARY && parent->kind != NODE_ASSIGN)
        return 0;
    const Node *other = parent->kids[parent->kids[0] == node_wrapped(node)];
    return other->hash == value->hash ? 1.5 : 0;
}

static bool is_writable(const Proposer *proposer, const Node *place) {
    return node_is_path(place) && !(place->symbol && place->symbol->is_read_only) &&
           make_assign(proposer->maker, place, OP_NONE, place);
}

void operator_variable(Proposer *proposer, const Node *node) {
    bool is_written = node_has(node, NODE_IS_PLACE);
    bool is_declared = node->role == ROLE_NAME || node->parent->kind == NODE_PART;
    bool is_constant = node->kind == NODE_NUMBER || node->kind == NODE_BOOLEAN ||
                       node->kind == NODE_NULL || (node->kind == NODE_NAME && !node_is_path(node));
    bool is_measure = node->kind == NODE_CALL && node_has(node, NODE_IS_FORMULA);
    if (!(node_is_path(node) || is_constant || is_measure) ||
        (is_written ? is_declared : !is_read(node)))
        return;
    if (node->kind == NODE_NAME && !node->symbol && node->parent->kind == NODE_FIELD)
        return;
    const Nodes *values = is_written ? &proposer->scope.places : &proposer->scope.values;
    for (size_t i = 0; i < values->count; i++) {
        const Node *value = values->items[i];
        double mismatch = type_mismatch(node->type, value->type);
        if (mismatch < 0 || (is_written && !is_writable(proposer, value)))
            continue;
        double cost = is_constant ? 2.7 : is_written ? 2.3 : 1.9;
        cost +=
            (value->kind != node->kind && !is_constant ? 0.5 : 0) + repetition_cost(node, value);
        if (value->kind == NODE_NAME && node->kind == NODE_NAME)
            cost += 0.2 * name_distance(proposer->arena, node->text, value->text);
        propose_replacement(proposer, cost + mismatch + 0.02 * (double)i, node, value);
    }
}
