// An early return, break or continue, under a condition or not.
#include "repair/propose/operator.h"

enum { MAX_RETURNS = 4 };

static void add_returns(Proposer *proposer, const Node *node, const Node *function, Nodes *exits) {
    Maker maker = proposer->maker;
    Arena *arena = maker.arena;
    const Type *result = function->symbol && function->symbol->type->target
                             ? function->symbol->type->target
                             : &type_unknown;
    Nodes returns = scope_nearest(arena, proposer->ingredients.returns, node, MAX_RETURNS);
    array_each (known, &returns)
        if (node_enclosing(*known, NODE_FUNCTION) == function)
            nodes_add_new(arena, exits, *known);
    bool is_unknown = result->kind == TYPE_UNKNOWN;
    if (result->kind == TYPE_VOID || (is_unknown && returns.count == 0)) {
        nodes_add_new(arena, exits, make_jump(maker, NODE_RETURN));
        return;
    }
    if (function->symbol &&
        str_is_one_of(function->symbol->name, node->unit->language->idioms.entry_points))
        return;
    if (type_is_number(result) || is_unknown)
        for (int64_t small = result->is_unsigned ? 0 : -1; small <= 1; small++)
            nodes_add_new(arena, exits, make_return(maker, make_integer(maker, small)));
    if (result->kind == TYPE_POINTER || is_unknown)
        nodes_add_new(arena, exits, make_return(maker, make_null(maker)));
    for (int truth = 0; truth <= 1 && (result->kind == TYPE_BOOLEAN || is_unknown); truth++)
        nodes_add_new(arena, exits, make_return(maker, make_boolean(maker, truth)));
    for (const char *const *empty = proposer->syntax->empty_values; is_unknown && *empty; empty++)
        nodes_add_new(arena, exits,
                      make_return(maker, make_leaf(maker, NODE_EXPRESSION, str_of(*empty))));
    array_each (value, &proposer->scope.values)
        if ((*value)->symbol && (*value)->symbol->is_parameter &&
            type_mismatch(result, (*value)->type) >= 0 && exits->count < 14)
            nodes_add_new(arena, exits, make_return(maker, *value));
}

// The last statement of a case that falls through.
static bool falls_through(const Node *node) {
    const Node *arm = node->parent;
    return arm->parent && arm->parent->kind == NODE_SWITCH_BODY && arm->kind == NODE_BLOCK &&
           !node_next(node);
}

void operator_exit(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    const Node *function = node_enclosing(node, NODE_FUNCTION);
    if (!has_room_beside(node))
        return;
    Nodes exits = {0};
    if (node_loop(node)) {
        array_push(maker.arena, &exits, make_jump(maker, NODE_BREAK));
        array_push(maker.arena, &exits, make_jump(maker, NODE_CONTINUE));
    }
    if (function)
        add_returns(proposer, node, function, &exits);
    bool jumps = node->kind >= NODE_RETURN && node->kind <= NODE_CONTINUE;
    bool is_last = !node_next(node) && !jumps;
    bool is_branch = node->role == ROLE_THEN || node->role == ROLE_ELSE ||
                     node->parent->role == ROLE_THEN || node->parent->role == ROLE_ELSE;
    if (is_last && falls_through(node))
        propose_change(proposer, FEATURES(RULE_END_CASE),
                       (Change){CHANGE_AFTER, node, make_jump(maker, NODE_BREAK)});
    for (size_t i = 0; i < exits.count; i++) {
        const Node *exit = exits.items[i];
        RankFeature later = {FEATURE_EXIT_INDEX, (double)i};
        if (exit->hash != node->hash &&
            (node->kind != NODE_DECLARATION || !node_previous(node) || node->size > 4))
            propose_hole(proposer, FEATURES(RULE_GUARDED_EXIT, later),
                         (Change){CHANGE_BEFORE, node, exit});
        if (is_last && is_branch && (exit->origin || exit->count == 0))
            propose_change(proposer, FEATURES(RULE_END_BRANCH, later),
                           (Change){CHANGE_AFTER, node, exit})
                ->likeness[0] = likeness_of(proposer, exit->hash, 0);
        else if (is_last && exit->kind == NODE_BREAK)
            propose_hole(proposer, FEATURES(RULE_GUARDED_LAST_BREAK),
                         (Change){CHANGE_AFTER, node, exit});
        if (jumps)
            propose_change(
                proposer,
                FEATURES(exit->kind == node->kind ? RULE_OTHER_RETURN : RULE_OTHER_JUMP, later),
                (Change){CHANGE_REPLACE, node, exit});
    }
}
