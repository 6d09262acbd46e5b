// Another constant, or a constant in place of a variable.
#include "repair/propose/operator.h"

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
        RankWeight rule;
    } others[] = {
        {value + 2, is_round ? RULE_ROUND_NUMBER_BY_TWO : RULE_NUMBER_BY_TWO},
        {value - 2, is_round ? RULE_ROUND_NUMBER_BY_TWO : RULE_NUMBER_BY_TWO},
        {value * 2, RULE_NUMBER_DOUBLED},
        {value / 2, RULE_NUMBER_DOUBLED},
        {value * 10, is_round ? RULE_ROUND_NUMBER_TENFOLD : RULE_NUMBER_TENFOLD},
        {value / 10, is_round ? RULE_ROUND_NUMBER_TENFOLD : RULE_NUMBER_TENFOLD},
        {is_round ? value * 100 : 0, RULE_ROUND_NUMBER_HUNDREDFOLD},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].value > 1)
            propose_replacement(proposer, FEATURES(others[i].rule), node,
                                make_integer(maker, others[i].value));
    if (proposer->syntax->has_static_types && node->parent->op == OP_DIVIDE) {
        Str real = str_of(format(maker.arena, "%lld.0", (long long)value));
        propose_replacement(proposer, FEATURES(RULE_REAL_DIVISION), node,
                            make_leaf(maker, NODE_NUMBER, real));
    }
}

static void propose_characters(Proposer *proposer, const Node *node) {
    static const char usual[] = {'\0', '\n', ' '};
    Maker maker = proposer->maker;
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        propose_replacement(proposer, FEATURES(RULE_USUAL_CHARACTER), node,
                            make_character(maker, usual[i]));
    Str input = proposer->clues->inputs.count ? proposer->clues->inputs.items[0] : STR("");
    for (size_t i = 0; i < MIN(input.size, MAX_INPUT_CHARACTERS); i++)
        propose_replacement(proposer, FEATURES(RULE_INPUT_CHARACTER), node,
                            make_character(maker, input.data[i]));
    propose_replacement(proposer, FEATURES(RULE_OTHER_CASE), node,
                        make_character(maker, (char)(node->value.integer ^ ('a' - 'A'))));
}

static void propose_family(Proposer *proposer, const Node *node) {
    size_t count = 0;
    array_each (symbol, &proposer->scope.visible)
        if ((*symbol)->family == node->symbol->family && count++ < MAX_FAMILY)
            propose_replacement(
                proposer,
                FEATURES(RULE_CONSTANT_OF_FAMILY,
                         {FEATURE_NAME_DISTANCE,
                          name_distance(proposer->arena, node->text, (*symbol)->name)}),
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
    RankWeight rule = is_constant ? RULE_OTHER_CONSTANT : RULE_CONSTANT_FOR_VARIABLE;
    for (int64_t small = is_constant && node->parent->op != OP_NEGATE ? -1 : 0; small <= 1; small++)
        if (!is_identity(node, small))
            propose_replacement(proposer,
                                FEATURES(rule, {FEATURE_NUMBER_FOR_CHARACTER, is_character(node)}),
                                node, make_integer(maker, small));
    array_each (other, &proposer->scope.constants)
        if ((!is_constant || (*other)->value.bits != node->value.bits) &&
            !(node_integer(*other, &value) && is_identity(node, value)))
            propose_replacement(proposer,
                                FEATURES(rule, {is_character(node) == is_character(*other)
                                                    ? FEATURE_NEARBY_CONSTANT
                                                    : FEATURE_NEARBY_UNLIKE_CONSTANT,
                                                1}),
                                node, *other);
    if (node_integer(node, &value))
        propose_numbers(proposer, node, value);
    if (is_character(node))
        propose_characters(proposer, node);
    if (is_constant && node->symbol && node->symbol->family)
        propose_family(proposer, node);
}
