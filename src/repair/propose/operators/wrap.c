// An expression inside one of the language's idioms: abs, min, max, a cast, floor, await, a
// modulus.
#include "repair/propose/operator.h"

#include <string.h>

enum { MAX_PARTNERS = 5, MAX_MODULI = 2 };

// x = y may have been meant as x = max(x, y).
static void wrap_with_partner(Proposer *proposer, const Node *node, const SyntaxWrapper *wrapper) {
    Maker maker = proposer->maker;
    const Node *parent = node->parent;
    if (parent->kind == NODE_ASSIGN && parent->op == OP_NONE &&
        !node_mentions(node, parent->kids[0]))
        propose_replacement(proposer,
                            FEATURES(rank_idiom(wrapper->rule), {FEATURE_WRAP_WITH_TARGET, 1}),
                            node, make_wrapped(maker, wrapper->pattern, parent->kids[0], node));
    propose_replacement(proposer, FEATURES(rank_idiom(wrapper->rule), {FEATURE_WRAP_WITH_ZERO, 1}),
                        node, make_wrapped(maker, wrapper->pattern, node, make_integer(maker, 0)));
    for (size_t i = 0; i < MIN(proposer->scope.values.count, MAX_PARTNERS); i++) {
        const Node *partner = proposer->scope.values.items[i];
        if (partner->hash != node->hash && may_be(partner, wrapper->sort))
            propose_replacement(proposer, FEATURES(rank_idiom(wrapper->rule)), node,
                                make_wrapped(maker, wrapper->pattern, node, partner));
    }
}

// A cast changes a result only where it changes the arithmetic around it, or narrows a value.
static bool is_worth_casting(const Node *node, const Node *wrapped) {
    const Node *parent = node_wrapped(node)->parent;
    if (wrapped->kind != NODE_CAST || wrapped->type->size <= node->type->size)
        return true;
    if (parent->kind != NODE_BINARY || parent->kids[0] != node_wrapped(node))
        return parent->kind == NODE_CALL && wrapped->type->kind != node->type->kind;
    return wrapped->type->kind == TYPE_REAL
               ? parent->op == OP_DIVIDE || parent->op == OP_MULTIPLY
               : parent->op <= OP_MULTIPLY || parent->op == OP_SHIFT_LEFT;
}

static bool holds_characters(const Node *node) {
    return node->type->target && node->type->kind != TYPE_FUNCTION &&
           type_is_character(node->type->target);
}

// Where == compares the addresses of texts, their contents may have been meant.
static void compare_contents(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    if (!proposer->syntax->text_order || node->kind != NODE_BINARY || !op_is_comparison(node->op) ||
        !holds_characters(node->kids[0]) || !holds_characters(node->kids[1]))
        return;
    bool are_pointers =
        node->kids[0]->type->kind == TYPE_POINTER && node->kids[1]->type->kind == TYPE_POINTER;
    if (are_pointers && op_is_ordering(node->op))
        return;
    const Node *order =
        make_wrapped(maker, proposer->syntax->text_order, node->kids[0], node->kids[1]);
    propose_replacement(proposer,
                        FEATURES(are_pointers ? RULE_COMPARE_POINTED_TEXTS : RULE_COMPARE_TEXTS),
                        node, make_binary(maker, order, node->op, make_integer(maker, 0)))
        ->likeness[0] = likeness_of(proposer, 0, 0);
}

static void find_moduli(Arena *arena, const Node *node, Nodes *moduli) {
    if (node->op == OP_REMAINDER && node->kids[1]->value.kind != WIRE_UNKNOWN)
        nodes_add_new(arena, moduli, node->kids[1]);
    for (size_t i = 0; i < node->count; i++)
        find_moduli(arena, node->kids[i], moduli);
}

// A sum or a product that misses the modulus by which its function reduces others.
static void reduce(Proposer *proposer, const Node *node) {
    if (node->kind != NODE_BINARY || node->op > OP_MULTIPLY ||
        !(is_whole_value(node) || node->parent->kind == NODE_CALL))
        return;
    Nodes moduli = {0};
    find_moduli(proposer->arena, proposer->ingredients.function, &moduli);
    moduli = scope_nearest(proposer->arena, moduli, node, MAX_MODULI);
    array_each (modulus, &moduli)
        propose_replacement(proposer, FEATURES(RULE_ADD_MODULUS), node,
                            make_binary(proposer->maker, node, OP_REMAINDER, *modulus));
}

void operator_wrap(Proposer *proposer, const Node *node) {
    compare_contents(proposer, node);
    if (!is_read(node) || node_is_literal(node) || node_has(node, NODE_IS_TRUTH) ||
        node->kind == NODE_ASSIGN || (node->kind == NODE_BINARY && node->op >= OP_LESS) ||
        node->op == OP_NOT)
        return;
    if (node->kind == NODE_NAME && !node->symbol && node->parent->kind == NODE_FIELD)
        return;
    reduce(proposer, node);
    for (const SyntaxWrapper *wrapper = proposer->syntax->wrappers; wrapper->pattern; wrapper++) {
        if (!may_be(node, wrapper->sort))
            continue;
        if (strstr(wrapper->pattern, "$1")) {
            if (is_whole_value(node))
                wrap_with_partner(proposer, node, wrapper);
            continue;
        }
        const Node *wrapped = make_wrapped(proposer->maker, wrapper->pattern, node, NULL);
        bool is_guess = node->type->kind == TYPE_UNKNOWN && !is_whole_value(node);
        if (wrapped && is_worth_casting(node, wrapped))
            propose_replacement(
                proposer,
                FEATURES(rank_idiom(wrapper->rule), {FEATURE_WRAP_UNTYPED_PART, is_guess}), node,
                wrapped);
    }
}
