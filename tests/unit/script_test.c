// The Lua of relations: its helpers and its limits.
#include "oracle/relation/script.h"
#include "support/expect.h"

static Arena *arena;

static ScriptResult evaluate(const char *text, uint64_t seed) {
    Value variables;
    assert_true(value_parse(
        arena, STR("{\"xs\": [3, 1, 2], \"max\": 9, \"none\": null, \"holed\": [null, 1]}"),
        &variables));
    ScriptState *script = script_open();
    ScriptExpression compiled;
    assert_null(script_compile(script, arena, text, &compiled));
    ScriptResult evaluation = script_evaluate(script, arena, &compiled, variables.items, seed);
    script_close(script);
    return evaluation;
}

static void helpers_do_what_the_manual_says(void **state) {
    (void)state;
    static const char *const table[][2] = {
        {"{near(1e9, 1e9 + 1), near(0, 1e-7), near(0, 1e-5), near(1, 1.05, 0.1)}",
         "[true, true, false, true]"},
        {"{near({1, {2}}, {1, {2 + 1e-9}}), near({1, 2}, '1 2'), near({1}, {1, 2}), near(1, 1/0)}",
         "[true, true, false, false]"},
        {"{same(xs, {3, 1, 2}), same(xs, {3, 1}), xs == {3, 1, 2}, same({a = 1}, {b = 1})}",
         "[true, false, true, false]"},
        {"{map(xs, abs), map(function(v) return -v end, xs), map(-4, abs)}",
         "[[3, 1, 2], [-3, -1, -2], 4]"},
        {"{min(xs), min(5, 4.5), max(xs, 7), abs(-2)}", "[1, 4.5, 7, 2]"},
        {"{near(1 << 30, (1 << 30) + 1), agree({1 << 30}, {(1 << 30) + 1}), agree(0.1 + 0.2, 0.3)}",
         "[true, false, true]"},
        {"max + 1", "10"},
        {"{reversed(xs), reversed('ab'), slice(xs, 2), slice(xs, 3, 1), join(0, xs, {4})}",
         "[[2, 1, 3], \"ba\", [1, 2], [], [0, 3, 1, 2, 4]]"},
        {"words(' a 1\\n2.5 ')", "[\"a\", 1, 2.5]"},
        {"{none == nil, #holed, holed[1] == null, holed, {b = 1, a = 2}}",
         "[true, 2, true, [null, 1], {\"a\": 2, \"b\": 1}]"},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        ScriptResult evaluation = evaluate(table[i][0], 0);
        assert_int_equal(evaluation.status, EVALUATED);
        assert_same(value_print(arena, &evaluation.value), str_of(table[i][1]));
    }
}

static void chance_depends_on_the_seed_alone(void **state) {
    (void)state;
    const char *text = "math.random(1 << 40)";
    assert_int_equal(evaluate(text, 1).value.integer, evaluate(text, 1).value.integer);
    assert_int_not_equal(evaluate(text, 1).value.integer, evaluate(text, 2).value.integer);
}

static void the_system_is_out_of_reach(void **state) {
    (void)state;
    static const char *const names[] = {"io",    "os",    "require", "load", "dofile",
                                        "debug", "pcall", "print",   "_G"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ScriptResult evaluation = evaluate(names[i], 0);
        assert_int_equal(evaluation.status, EVALUATION_MISNAMED);
        assert_string_equal(evaluation.message, names[i]);
    }
}

static void runaways_are_stopped(void **state) {
    (void)state;
    assert_int_equal(evaluate("(function() while true do end end)()", 0).status,
                     EVALUATION_EXHAUSTED);
    assert_int_equal(evaluate("string.rep('x', 1 << 30)", 0).status, EVALUATION_EXHAUSTED);
    ScriptResult cycle = evaluate("(function() local t = {} t[1] = t return t end)()", 0);
    assert_int_equal(cycle.status, EVALUATION_FAILED);
    assert_contains(cycle.message, "holds itself");
}

int main(void) {
    arena = test_arena();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(helpers_do_what_the_manual_says),
        cmocka_unit_test(chance_depends_on_the_seed_alone),
        cmocka_unit_test(the_system_is_out_of_reach),
        cmocka_unit_test(runaways_are_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
