// Another function: a well-known sibling, or one in scope that takes the same arguments.
#include "repair/propose/operator.h"

enum { MAX_CALLEES = 8 };

static void propose_name(Proposer *proposer, const Node *call, Str name, RankFeatures features) {
    Maker maker = proposer->maker;
    const Node *callee = call->kids[0];
    const Symbol *symbol = unit_lookup(maker.unit, name, call->span.start);
    const Node *other = callee->kind == NODE_FIELD
                            ? make_with_kid(maker, callee, 1, make_leaf(maker, NODE_WORD, name))
                        : symbol ? make_name(maker, symbol)
                                 : make_leaf(maker, NODE_NAME, name);
    Edit *edit =
        propose_replacement(proposer, features, call, make_with_kid(maker, call, 0, other));
    edit->summary = format(maker.arena, "call %.*s in place of %.*s", STR_ARG(name),
                           STR_ARG(node_callee_name(call)));
    edit->likeness[0] =
        likeness_of(proposer, str_hash(node_callee_name(call), 0), str_hash(name, 0));
}

static void propose_siblings(Proposer *proposer, const Node *call) {
    for (const char *const *group = proposer->syntax->siblings; *group; group++) {
        Str rest = str_is_one_of(node_callee_name(call), *group) ? str_of(*group) : STR("");
        for (Str name; str_next(&rest, ' ', &name);)
            propose_name(proposer, call, name, FEATURES(RULE_CALL_SIBLING));
    }
}

typedef struct {
    const Symbol *symbol;
    double distance;
} Neighbour;

static int by_distance(const void *a, const void *b) {
    const Neighbour *left = a;
    const Neighbour *right = b;
    return left->distance != right->distance
               ? ORDER(left->distance, right->distance)
               : ORDER(left->symbol->scope.start, right->symbol->scope.start);
}

static bool is_interchangeable(const Symbol *old, const Symbol *new) {
    if (new == old || new->kind != SYMBOL_FUNCTION || new->family)
        return false;
    if (old->type->kind != TYPE_FUNCTION || new->type->kind != TYPE_FUNCTION)
        return true;
    bool fits = old->type->members.count == new->type->members.count &&
                old->type->is_variadic == new->type->is_variadic &&type_mismatch(
                                              old->type->target, new->type->target) >= 0;
    for (size_t i = 0; fits && i < old->type->members.count; i++)
        fits = type_mismatch(old->type->members.items[i]->type,
                             new->type->members.items[i]->type) >= 0;
    return fits && !old->type->is_variadic;
}

void operator_callee(Proposer *proposer, const Node *node) {
    if (node->kind == NODE_CALL &&
        (node->kids[0]->kind == NODE_NAME || node->kids[0]->kind == NODE_FIELD))
        propose_siblings(proposer, node);
    if (node->kind != NODE_NAME || !node->symbol || node->symbol->kind != SYMBOL_FUNCTION ||
        node->role == ROLE_NAME)
        return;
    Array(Neighbour) neighbours = {0};
    array_each (symbol, &proposer->scope.visible)
        if (is_interchangeable(node->symbol, *symbol) &&
            !str_is_one_of((*symbol)->name, node->unit->language->idioms.entry_points))
            array_push(
                proposer->arena, &neighbours,
                (Neighbour){*symbol, name_distance(proposer->arena, node->text, (*symbol)->name)});
    array_sort(&neighbours, by_distance);
    for (size_t i = 0; i < MIN(neighbours.count, MAX_CALLEES); i++) {
        const Neighbour *neighbour = &neighbours.items[i];
        RankFeature distance = {FEATURE_NAME_DISTANCE, neighbour->distance};
        if (is_read(node))
            propose_replacement(proposer, FEATURES(RULE_PASS_FUNCTION, distance), node,
                                make_name(proposer->maker, neighbour->symbol));
        else if (node->parent->kind == NODE_CALL)
            propose_name(proposer, node->parent, neighbour->symbol->name,
                         FEATURES(RULE_CALL_IN_SCOPE, distance));
    }
}
