// What a function does beside its result and its arguments, which comparing calls does not show.
#include "engine/explain/review.h"
#include "lang/language.h"

// Methods of such names change their object, in any language.
static const char mutators[] = "append extend insert add update pop clear remove push set delete";

// The name that a path such as a.b[i] starts with, if it is from outside the function; or NULL.
static const Node *outer_name(const Node *path) {
    while (path->count && (path->kind == NODE_FIELD || path->kind == NODE_INDEX ||
                           path->kind == NODE_PAREN || path->op == OP_DEREFERENCE))
        path = path->kids[0];
    return path->kind == NODE_NAME && !(path->symbol && path->symbol->is_local) &&
                   !str_is_one_of(path->text, path->unit->language->idioms.ambient)
               ? path
               : NULL;
}

static bool is_among(const Node *node, Nodes statements) {
    array_each (statement, &statements)
        if (*statement == node)
            return true;
    return false;
}

// Any change in a function may reach what it stores. A call for its effect counts where it changed.
static const Node *effect_of(const Node *node, Nodes changed) {
    if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE)
        return outer_name(node->kids[0]);
    if (node->kind != NODE_CALL || node->parent->kind != NODE_EFFECT)
        return NULL;
    const Node *callee = node->kids[0];
    bool is_changed = is_among(node_statement(node), changed);
    const LanguageIdioms *idioms = &node->unit->language->idioms;
    Str name = node_callee_name(node);
    bool counts = callee->kind == NODE_FIELD ? is_changed || str_is_one_of(name, mutators) ||
                                                   str_is_one_of(name, idioms->mutators)
                                             : is_changed && str_is_one_of(name, idioms->effects);
    return counts ? outer_name(callee) : NULL;
}

const char *review_unseen_effect(const Review *review, size_t index) {
    const ChangedFunction *function = &review->functions.items[index];
    for (size_t side = 0; side < 2; side++) {
        Nodes nodes = {0};
        if (function->nodes[side])
            node_collect(review->arena, function->nodes[side], &nodes);
        array_each (node, &nodes) {
            const Node *name = effect_of(*node, side ? review->changed.new : review->changed.old);
            if (name)
                return format(review->arena, "what %s does through `%.*s`", function->name,
                              STR_ARG(name->text));
        }
    }
    return NULL;
}
