// Another field of the same object.
#include "repair/propose/operator.h"

enum { MAX_FIELDS = 12 };

static void propose_field(Proposer *proposer, const Node *node, Str name, RankWeight rule) {
    const Node *other =
        make_with_kid(proposer->maker, node, 1, make_leaf(proposer->maker, NODE_WORD, name));
    TypeMismatch mismatch = other ? type_mismatch(node->type, other->type) : MISMATCH_TOTAL;
    if (mismatch < 0)
        return;
    double distance = name_distance(proposer->arena, node->kids[1]->text, name);
    propose_replacement(
        proposer, FEATURES(rule, rank_mismatch(mismatch), {FEATURE_FIELD_NAME_DISTANCE, distance}),
        node, other);
}

static bool is_called(const Node *field) {
    return field->parent->kind == NODE_CALL && field->parent->kids[0] == field;
}

// Where the type does not list them, the fields are those that the file takes of equal objects.
static void propose_seen_fields(Proposer *proposer, const Node *node, const Node *tree,
                                Nodes *seen) {
    if (tree->kind == NODE_FIELD && tree->kids[0]->hash == node->kids[0]->hash &&
        is_called(tree) == is_called(node) && seen->count < MAX_FIELDS) {
        size_t before = seen->count;
        nodes_add_new(proposer->arena, seen, tree->kids[1]);
        if (seen->count > before)
            propose_field(proposer, node, tree->kids[1]->text, RULE_FIELD_SEEN);
    }
    for (size_t i = 0; i < tree->count; i++)
        propose_seen_fields(proposer, node, tree->kids[i], seen);
}

void operator_field(Proposer *proposer, const Node *node) {
    if (node->kind != NODE_FIELD)
        return;
    const Type *object = node->kids[0]->type;
    if (type_is_address(object) && object->target)
        object = object->target;
    array_each (field, &object->members)
        propose_field(proposer, node, (*field)->name, RULE_FIELD_OF_TYPE);
    if (object->members.count == 0) {
        Nodes seen = {0};
        propose_seen_fields(proposer, node, proposer->ingredients.function, &seen);
        propose_seen_fields(proposer, node, node->unit->root, &seen);
    }
}
