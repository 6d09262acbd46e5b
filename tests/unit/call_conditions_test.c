// Conditions on carved calls, which speak of the code's own names.
#include "explain/explain.h"
#include "inputs/values.h"
#include "support/expect.h"
#include "support/function_domain.h"

#include <string.h>

typedef struct Pair Pair;

struct Pair {
    const char *old, *new, *calls;
    bool (*differs)(const Pair *pair, Input input);
    Domain domain;
};

static Value field(const Pair *pair, Input input, const char *name) {
    return function_domain_field(test_arena(), &pair->domain, input, name);
}

static Value member(Value owner, const char *name) {
    const Value *found = value_has_keys(&owner) ? value_member(&owner, str_of(name)) : NULL;
    return found ? *found : (Value){VALUE_UNDEFINED};
}

static Error *compare(void *context, Input input, const Comparison **result) {
    const Pair *pair = context;
    Behaviour side = {.termination = STR("returns")};
    Comparison comparison = {true, pair->differs(pair, input), true, side, side};
    *result = arena_copy(test_arena(), &comparison, sizeof comparison);
    return NULL;
}

static Explanation explained(Pair pair) {
    pair.domain = function_domain(test_arena(), "m.py", pair.old, pair.new, pair.calls);
    ExplainRequest request = {EXPLAIN_DEFAULTS, .domain = &pair.domain,
                              .comparator = {&pair, compare}, .constants = pair.domain.constants};
    Explanation explanation;
    assert_null(explain(test_arena(), &request, &explanation));
    assert_int_equal(explanation.status, EXPLAINED);
    assert_false(explanation.has_misses);
    return explanation;
}

#define WALLET(arguments)                                                                          \
    "{'origin': 1, 'self': {'$kind': 'object', 'class': 'm:Wallet', 'value': {'opened': 100, "     \
    "'balance': 100, 'owner': 'ann', 'limits': {'day': 500}, 'log': [100]}}, "                     \
    "'arguments': [" arguments "]}"

static bool spends_all(const Pair *pair, Input input) {
    double amount, balance;
    Value given = field(pair, input, "amount");
    Value held = member(field(pair, input, "self"), "balance");
    return value_number(&given, &amount) && value_number(&held, &balance) && amount == balance;
}

static void an_argument_is_compared_with_a_field(void **state) {
    (void)state;
    Explanation explanation =
        explained((Pair){"def f(self, amount):\n    return amount > self.balance\n",
                         "def f(self, amount):\n    return amount >= self.balance\n",
                         "[" WALLET("30") "]", spends_all});
    assert_string_equal(explanation.english, "amount == self.balance");
    assert_false(explanation.may_be_unreachable);
}

static bool has_no_limit(const Pair *pair, Input input) {
    Value day = member(member(field(pair, input, "self"), "limits"), "day");
    return day.kind == VALUE_INTEGER && day.integer < 0;
}

static void a_state_that_no_test_had_is_said_to_be_made_up(void **state) {
    (void)state;
    Explanation explanation =
        explained((Pair){"def f(self, amount):\n    return self.limits['day']\n",
                         "def f(self, amount):\n    return max(self.limits['day'], 0)\n",
                         "[" WALLET("30") "]", has_no_limit});
    assert_string_equal(explanation.english, "self.limits.day < 0");
    assert_true(explanation.may_be_unreachable);
}

static bool takes_default(const Pair *pair, Input input) {
    Value fee = field(pair, input, "fee");
    return value_is_left_out(&fee);
}

static void an_argument_may_be_left_out(void **state) {
    (void)state;
    Pair pair = {"def f(self, amount, fee=5):\n    return amount + fee\n",
                 "def f(self, amount, fee=50):\n    return amount + fee\n", "[" WALLET("30, 2") "]",
                 takes_default};
    assert_string_equal(explained(pair).english, "fee is left out");
}

static bool is_given_a_tuple(const Pair *pair, Input input) {
    return field(pair, input, "names").kind == VALUE_TUPLE;
}

static void a_type_is_named(void **state) {
    (void)state;
    Pair pair = {"def f(self, names):\n    return isinstance(names, list)\n",
                 "def f(self, names):\n    return isinstance(names, (list, tuple))\n",
                 "[" WALLET("['a']") ", " WALLET("'b'") ", " WALLET(
                     "{'$kind': 'tuple', 'value': ['c']}") "]",
                 is_given_a_tuple};
    assert_string_equal(explained(pair).english, "names is a tuple");
}

static bool is_known(const Pair *pair, Input input) {
    Value name = field(pair, input, "name");
    Value table = field(pair, input, "table");
    return name.kind == VALUE_TEXT && value_has_keys(&table) && value_member(&table, name.text);
}

static void a_key_is_looked_up(void **state) {
    (void)state;
    Pair pair = {"def f(self, name, table):\n    table[name] = 1\n",
                 "def f(self, name, table):\n    table.setdefault(name, 1)\n",
                 "[" WALLET("'ann', {'ann': 2, 'bob': 3}") ", " WALLET("'cy', {'di': 4}") "]",
                 is_known};
    assert_string_equal(explained(pair).english, "name is a key of table");
}

static bool is_large_mostly(const Pair *pair, Input input) {
    Value amount = field(pair, input, "amount");
    return amount.kind == VALUE_INTEGER && amount.integer > 9 && str_hash(input.text, 0) % 5 != 0;
}

static void an_inexact_condition_beside_an_opaque_value_is_not_called_necessary(void **state) {
    (void)state;
    Pair pair = {
        "def f(self, amount, peer):\n    return peer.ask(amount, 9)\n",
        "def f(self, amount, peer):\n    return peer.tell(amount, 9)\n",
        "[" WALLET("30, {'$kind': 'opaque', 'class': 'socket', 'live': 1, 'value': {}}") "]",
        is_large_mostly};
    Explanation explanation = explained(pair);
    assert_false(explanation_is_necessary(&explanation));
    pair.calls = "[" WALLET("30, 'ann'") "]";
    explanation = explained(pair);
    assert_true(explanation_is_necessary(&explanation));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_argument_is_compared_with_a_field),
        cmocka_unit_test(a_state_that_no_test_had_is_said_to_be_made_up),
        cmocka_unit_test(an_argument_may_be_left_out),
        cmocka_unit_test(a_type_is_named),
        cmocka_unit_test(a_key_is_looked_up),
        cmocka_unit_test(an_inexact_condition_beside_an_opaque_value_is_not_called_necessary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
