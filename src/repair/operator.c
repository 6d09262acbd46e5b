#include "repair/operator.h"

static Edit *spare(Proposer *proposer) {
    proposer->dropped = (Edit){0};
    return &proposer->dropped;
}

static bool is_complete(const Change *change, bool is_hole) {
    if (!change->target || node_has(change->target, NODE_IS_FROZEN))
        return false;
    if (change->kind == CHANGE_REPLACE)
        return is_hole || (change->code && (change->code->hash != change->target->hash));
    if (change->kind >= CHANGE_BEFORE)
        return change->code != NULL;
    return is_hole || change->kind == CHANGE_DELETE || change->condition;
}

static Edit *add_edit(Proposer *proposer, double cost, const Node *anchor, uint64_t key) {
    Edit *known = map_get(&proposer->seen, KEY_OF(key));
    if (known) {
        known->cost = MIN(known->cost, cost);
        return spare(proposer);
    }
    Edit *edit = NEW(proposer->arena, Edit);
    *edit = (Edit){proposer->operator_name, cost, anchor};
    map_put(proposer->arena, &proposer->seen, KEY_OF(key), edit);
    array_push(proposer->arena, &proposer->edits, edit);
    return edit;
}

static Edit *add_changes(Proposer *proposer, double cost, Changes changes, bool is_hole) {
    uint64_t key = is_hole;
    array_each (change, &changes) {
        if (!is_complete(change, is_hole))
            return spare(proposer);
        const Language *language = change->target->unit->language;
        if (language->admits && !language->admits(proposer->arena, change))
            return spare(proposer);
        uint64_t parts[] = {change->kind, (uintptr_t)node_wrapped(change->target),
                            change->code ? change->code->hash : 0,
                            change->condition ? change->condition->hash : 0};
        key = str_hash(KEY_OF(parts), key);
    }
    Edit *edit = add_edit(proposer, cost, changes.items[0].target, key);
    edit->changes = changes;
    edit->changes.items =
        arena_copy(proposer->arena, changes.items, changes.count * sizeof(Change));
    edit->is_hole = is_hole;
    return edit;
}

Edit *propose_changes(Proposer *proposer, double cost, size_t count, const Change *changes) {
    return add_changes(proposer, cost, (Changes){(Change *)changes, count, count}, false);
}

Edit *propose_change(Proposer *proposer, double cost, Change change) {
    return propose_changes(proposer, cost, 1, &change);
}

Edit *propose_replacement(Proposer *proposer, double cost, const Node *target, const Node *code) {
    Edit *edit = propose_change(proposer, cost, (Change){CHANGE_REPLACE, target, code});
    if (edit->anchor)
        edit->likeness[0] = likeness_of(proposer, target->hash, code->hash);
    return edit;
}

Edit *propose_hole(Proposer *proposer, double cost, Change change) {
    Edit *edit = add_changes(proposer, cost, (Changes){&change, 1, 1}, true);
    edit->values = proposer->scope.readings;
    edit->constants = proposer->scope.constants;
    return edit;
}

Edit *propose_splices(Proposer *proposer, double cost, const Node *anchor, Splices splices,
                      const char *summary) {
    uint64_t key = (uintptr_t)anchor->unit;
    array_each (splice, &splices)
        key = str_hash(splice->text, str_hash(KEY_OF(splice->span), key));
    Edit *edit = add_edit(proposer, cost, anchor, key);
    edit->splices = splices;
    edit->summary = summary;
    return edit;
}

uint64_t likeness_of(const Proposer *proposer, uint64_t first, uint64_t second) {
    uint64_t parts[] = {first, second};
    return str_hash(KEY_OF(parts), str_hash(str_of(proposer->operator_name), 0));
}

bool is_read(const Node *node) {
    if (!node_is_expression(node) || node->kind == NODE_PAREN || node_has(node, NODE_IS_PLACE))
        return false;
    const Node *parent = node->parent;
    bool is_callee = parent->kind == NODE_CALL && parent->kids[0] == node;
    return !is_callee && parent->kind != NODE_EFFECT && node->role != ROLE_START &&
           node->role != ROLE_UPDATE;
}

bool is_whole_value(const Node *node) {
    NodeKind parent = node_wrapped(node)->parent->kind;
    return parent == NODE_ASSIGN || parent == NODE_VARIABLE || parent == NODE_RETURN;
}

bool may_be(const Node *node, Sort sort) {
    const Type *type = node->type;
    if (type->kind == TYPE_UNKNOWN)
        return !node->unit->language->syntax->has_characters;
    bool is_text = type->kind == TYPE_STRING ||
                   (type_is_address(type) && type->target && type_is_character(type->target));
    switch (sort) {
    case SORT_NUMBER: return type_is_number(type);
    case SORT_REAL: return type->kind == TYPE_REAL;
    case SORT_CHARACTER: return type_is_character(type);
    case SORT_TEXT: return is_text;
    case SORT_SEQUENCE: return is_text || type->kind == TYPE_ARRAY;
    default: return true;
    }
}

bool has_room_beside(const Node *node) {
    return node_is_statement(node) && node_is_marked(node) && !node_is_else_if(node);
}

// Without it, the function's result would be undefined.
static bool is_final_return(const Node *node) {
    return node->kind == NODE_RETURN && node->parent->role == ROLE_BODY &&
           node->parent->parent->kind == NODE_FUNCTION && !node_next(node);
}

bool is_movable(const Node *node) {
    return has_room_beside(node) && !node_has(node, NODE_IS_SCOPING | NODE_HAS_UNIQUE) &&
           !is_final_return(node);
}

bool can_take_else(const Node *node) {
    const Node *then = node->kind == NODE_IF ? node_kid(node, ROLE_THEN) : NULL;
    if (!then || node_kid(node, ROLE_ELSE) || !node_is_marked(node))
        return false;
    return then->kind == NODE_BLOCK || (!node_kid(then, ROLE_THEN) && !node_kid(then, ROLE_BODY));
}

Str callee_name(const Node *call) {
    const Node *callee = call->kids[0];
    return callee->kind == NODE_FIELD ? callee->kids[1]->text : callee->text;
}
