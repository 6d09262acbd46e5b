// Another variable, element or field of a fitting type, to read or to write.
#include "repair/propose/operator.h"

// A variable that its own statement mentions already is a less likely stand-in: a < a.
static bool is_repetition(const Node *node, const Node *value) {
    const Node *parent = node_wrapped(node)->parent;
    if (parent->kind != NODE_BINARY && parent->kind != NODE_ASSIGN)
        return false;
    const Node *other = parent->kids[parent->kids[0] == node_wrapped(node)];
    return other->hash == value->hash;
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
    RankWeight rule = is_constant  ? RULE_VARIABLE_FOR_CONSTANT
                      : is_written ? RULE_VARIABLE_WRITTEN
                                   : RULE_VARIABLE_READ;
    const Nodes *values = is_written ? &proposer->scope.places : &proposer->scope.values;
    for (size_t i = 0; i < values->count; i++) {
        const Node *value = values->items[i];
        TypeMismatch mismatch = type_mismatch(node->type, value->type);
        if (mismatch < 0 || (is_written && !is_writable(proposer, value)))
            continue;
        double distance = value->kind == NODE_NAME && node->kind == NODE_NAME
                              ? name_distance(proposer->arena, node->text, value->text)
                              : 0;
        RankFeatures features =
            FEATURES(rule, {FEATURE_VARIABLE_OTHER_FORM, value->kind != node->kind && !is_constant},
                     {FEATURE_VARIABLE_REPEATED, is_repetition(node, value)},
                     {FEATURE_VARIABLE_NAME_DISTANCE, distance}, rank_mismatch(mismatch),
                     {FEATURE_VARIABLE_INDEX, (double)i});
        propose_replacement(proposer, features, node, value);
    }
}
