// Random JavaScript formulas have one value, whether the program, the runtime or darn's evaluator
// computes it, and recording them runs none of the program's code. DARN_SAMPLE and DARN_SEED choose
// how many and which.
#include "support/formulas.h"

// The last line of output counts how often the program's own code ran within a formula.
static const char prelude[] =
    "let runs = 0, shown = '', result;\n"
    "const zero = -0, minus = -7, real = 2.5, large = 2 ** 53, wide = 4294967297, yes = true;\n"
    "const none = null, text = 'four', blank = '', list = [3, -4, NaN], seen = new Set([3]);\n"
    "const record = { count: 9, get lazy() { return ++runs; } };\n"
    "const proxy = new Proxy({}, { get: () => ++runs }), odd = { valueOf: () => ++runs };\n"
    "const show = () => shown += `${Object.is(result, -0) ? '-0' : String(result)}\\n`;\n";

// clang-format off
static const char *const leaves[] = {
    "zero", "minus", "real", "large", "wide", "yes", "none", "text", "blank", "0", "1", "31", "0.1",
    "0xff", "0b11", "1_000", "1e21", "'four'", "'\\n'", "''", "undefined", "NaN", "Infinity",
    "list[1]", "list[2]", "list[minus + 7]", "list.length", "text[0]", "text.length", "seen.size",
    "seen.has(3)", "list.indexOf(-4)", "text.charCodeAt(1)", "record.count", "record?.missing",
    "Math.abs(minus)", "(typeof none)", "(record === none)", "(!list)",
};
static const char *const unsafe_leaves[] = {"record.lazy", "proxy.any", "Math.abs(odd)", "list[odd + 0]"};
static const char *const patterns[] = {
    "(# + #)", "(# - #)", "(# * #)", "(# / #)", "(# % #)", "(# ** 2)", "(# & #)", "(# | #)",
    "(# ^ #)", "(# << #)", "(# >> #)", "(# >>> #)", "(# < #)", "(# <= #)", "(# > #)", "(# >= #)",
    "(# === #)", "(# !== #)", "(# == #)", "(# != #)", "(# && #)", "(# || #)", "(# ?? #)", "(!#)",
    "(- #)", "(+ #)", "(~#)", "(# ? # : #)",
};
// clang-format on

static void add_formula(Buffer *out, Random *random, size_t depth) {
    for (const char *at = depth ? PICK(random, patterns) : PICK(random, leaves); *at; at++) {
        if (*at == '#')
            add_formula(out, random, random_below(random, depth));
        else
            buffer_add_byte(out, *at);
    }
}

static const char *make_source(Arena *arena, size_t formulas) {
    Random random = sampling_random();
    Buffer source = {.arena = arena};
    buffer_add_string(&source, prelude);
    for (size_t i = 0; i < formulas; i++) {
        buffer_add_string(&source, "result = ");
        if (i < COUNT_OF(unsafe_leaves))
            buffer_add_string(&source, unsafe_leaves[i]);
        else
            add_formula(&source, &random, 1 + i % MAX_DEPTH);
        buffer_add_string(&source, "; show();\n");
    }
    buffer_add_string(&source, "console.log(shown, runs);\n");
    return buffer_str(&source).data;
}

static bool assigns_formula(const Node *statement) {
    return str_starts_with(statement->text, STR("result = "));
}

static void formulas_have_one_value(void **state) {
    size_t formulas = formulas_wanted();
    FormulaProgram program = {"main.js", make_source(test_arena(), formulas), formulas,
                              assigns_formula};
    const bool *is_evaluated = formulas_check(*state, &program);
    size_t evaluated = 0;
    for (size_t i = 0; i < formulas; i++) {
        assert_false(is_evaluated[i] && i < COUNT_OF(unsafe_leaves));
        evaluated += is_evaluated[i];
    }
    assert_true(evaluated > formulas / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(formulas_have_one_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
