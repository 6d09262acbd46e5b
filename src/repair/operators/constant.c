// Another constant, or a constant in place of a variable.
#include "repair/operator.h"

enum { MAX_FAMILY = 16, MAX_INPUT_CHARACTERS = 12 };

static bool is_character(const Node *node) {
    return node->kind == NODE_NUMBER && str_starts_with(node->text, STR("'"));
}

// Nobody writes `n - 0` or `n * 1`; unwrapping gives the natural text.
static bool is_identity(const Node *node, int64_t value) {
    const Node *parent = node->parent;
    if (parent->kind != NODE_BINARY ||
        (parent->kids[1] != node && parent->op != OP_ADD && parent->op != OP_MULTIPLY))
        return false;
    return parent->op == OP_ADD || parent->op == OP_SUBTRACT
               ? value == 0
               : (parent->op == OP_MULTIPLY || parent->op == OP_DIVIDE) && value == 1;
}

static void propose_numbers(Proposer *proposer, const Node *node, int64_t value) {
    Maker maker = proposer->maker;
    if (node->kind != NODE_NUMBER || is_character(node) || value > INT32_MAX || value < 0)
        return;
    // A round number is a guess, or has lost a zero. One just beside it would only fit the tests.
    bool is_round = value >= 100 && value % 100 == 0;
    const struct {
        int64_t value;
        double cost;
    } others[] = {
        {value + 2, is_round ? 3.4 : 2.8},
        {value - 2, is_round ? 3.4 : 2.8},
        {value * 2, 2.8},
        {value / 2, 2.8},
        {value * 10, is_round ? 2.2 : 2.8},
        {value / 10, is_round ? 2.2 : 2.8},
        {is_round ? value * 100 : 0, 2.9},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].value > 1)
            propose_replacement(proposer, others[i].cost, node,
                                make_integer(maker, others[i].value));
    if (proposer->syntax->has_characters && node->parent->op == OP_DIVIDE) {
        Str real = str_of(format(maker.arena, "%lld.0", (long long)value));
        propose_replacement(proposer, 2.0, node, make_leaf(maker, NODE_NUMBER, real));
    }
}

static void propose_characters(Proposer *proposer, const Node *node) {
    static const char usual[] = {'\0', '\n', ' '};
    Maker maker = proposer->maker;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        propose_replacement(proposer, 2.4, node, make_character(maker, usual[i]));
    Str input = proposer->clues->inputs.count ? proposer->clues->inputs.items[0] : STR("");
    for (size_t i = 0; i < MIN(input.size, MAX_INPUT_CHARACTERS); i++)
        propose_replacement(proposer, 3.2, node, make_character(maker, input.data[i]));
    propose_replacement(proposer, 2.6, node,
                        make_character(maker, (char)(node->value.integer ^ ('a' - 'A'))));
}

static void propose_family(Proposer *proposer, const Node *node) {
    size_t count = 0;
    array_each (symbol, &proposer->scope.visible)
        if ((*symbol)->family == node->symbol->family && count++ < MAX_FAMILY)
            propose_replacement(proposer,
                                1.8 + name_distance(proposer->arena, node->text, (*symbol)->name),
                                node, make_name(proposer->maker, *symbol));
}

void operator_constant(Proposer *proposer, const Node *node) {
    Maker maker = proposer->maker;
    bool is_constant =
        node->count == 0 && node->value.kind != WIRE_UNKNOWN && node->kind != NODE_STRING;
    if (!is_read(node) || !(is_constant || node_is_path(node)) || !may_be(node, SORT_NUMBER) ||
        node->parent->kind == NODE_FIELD ||
        (node->parent->kind == NODE_INDEX && node->parent->kids[0] == node))
        return;
    int64_t value;
    double cost = is_constant ? 2.2 : 3.0;
    for (int64_t small = is_constant && node->parent->op != OP_NEGATE ? -1 : 0; small <= 1; small++)
        if (!is_identity(node, small))
            propose_replacement(proposer, cost + (is_character(node) ? 1 : 0), node,
                                make_integer(maker, small));
    array_each (other, &proposer->scope.constants)
        if ((!is_constant || (*other)->value.bits != node->value.bits) &&
            !(node_integer(*other, &value) && is_identity(node, value)))
            propose_replacement(proposer,
                                cost + (is_character(node) == is_character(*other) ? 0.4 : 1.2),
                                node, *other);
    if (node_integer(node, &value))
        propose_numbers(proposer, node, value);
    if (is_character(node))
        propose_characters(proposer, node);
    if (is_constant && node->symbol && node->symbol->family)
        propose_family(proposer, node);
}
