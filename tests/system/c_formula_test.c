// Random C formulas have one value, whether the compiler, the runtime's interpreter or darn's
// evaluator computes it. DARN_SAMPLE and DARN_SEED choose how many and which.
#include "support/formulas.h"

static const char prelude[] =
    "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "_Bool yes = 1; signed char tiny = -128; unsigned char byte = 200; short low = -30000;\n"
    "unsigned short half = 65535; int zero, minus = -7, top = 2147483647;\n"
    "unsigned large = 4000000000u; long far = -5000000000; unsigned long huge = -3ul;\n"
    "float third = 0.33333f, wide = 16777216.f; double real = -2.5;\n"
    "short list[] = {3, -4, 5, -6}; char text[] = \"four\"; enum { SEVEN = 7 };\n"
    "struct { char tag; long count; float part; } record = {'r', -9, 1.5f}, *link = &record;\n"
    "long whole; double fraction;\n"
    "#define SHOW printf(\"%ld %a\\n\", whole, fraction == fraction ? fraction : 0)\n"
    "int main(void) {\n";

// In a pattern, I stands for an integer formula, R for a real one and N for either. The operands of
// divisions, shifts and conversions are bent into the range in which C defines them.
// clang-format off
static const char *const integer_leaves[] = {
    "yes", "tiny", "byte", "low", "half", "zero", "minus", "top", "large", "far", "huge", "0", "1",
    "31", "'a'", "'\\377'", "0x80000000", "2147483648", "5u", "1L", "SEVEN", "sizeof low", "*text",
    "record.tag", "link->count", "strlen(text + 1)", "(int)real", "(unsigned char)third",
    "(link != 0)", "(list + 1 < list + 3)",
};
static const char *const real_leaves[] = {"third", "wide", "real", "0.1", "2.5f", "link->part"};
static const char *const integer_patterns[] = {
    "(I + I)", "(I - I)", "(I * I)", "(I & I)", "(I | I)", "(I ^ I)", "(- I)", "(+ I)", "(~I)",
    "(I / ((I & 255) + 1))", "(I % ((I & 255) + 1))", "(I / (-2 - (int)(I & 7)))",
    "(I % (-2 - (int)(I & 7)))", "(I << (I & 15))", "(I >> (I & 31))", "(N < N)", "(N <= N)",
    "(N > N)", "(N >= N)", "(N == N)", "(N != N)", "(N && N)", "(N || N)", "(!N)", "(N ? I : I)",
    "((_Bool)N)", "((char)I)", "((unsigned short)I)", "((int)I)", "((unsigned)I)", "((long)I)",
    "abs((short)I)", "labs((int)I)", "list[I & 3]", "(*(list + (I & 3)))",
};
static const char *const real_patterns[] = {
    "(R + N)", "(N - R)", "(R * N)", "(N / (R * 0 + 3))", "(R / 7)", "(- R)", "(N ? R : N)",
    "((float)N)", "((double)N)", "fabs(N)",
};
// clang-format on

static void add_formula(Buffer *out, Random *random, bool is_real, size_t depth) {
    if (depth == 0) {
        buffer_add_string(out, is_real ? PICK(random, real_leaves) : PICK(random, integer_leaves));
        return;
    }
    for (const char *at = is_real ? PICK(random, real_patterns) : PICK(random, integer_patterns);
         *at; at++) {
        if (*at == 'I' || *at == 'R' || *at == 'N')
            add_formula(out, random, *at == 'R' || (*at == 'N' && random_below(random, 3) == 0),
                        random_below(random, depth));
        else
            buffer_add_byte(out, *at);
    }
}

static const char *make_source(Arena *arena, size_t formulas) {
    Random random = sampling_random();
    Buffer source = {.arena = arena};
    buffer_add_string(&source, prelude);
    for (size_t i = 0; i < formulas; i++) {
        bool is_real = i % 4 == 0;
        buffer_add_string(&source, is_real ? "fraction = " : "whole = ");
        add_formula(&source, &random, is_real, MAX_DEPTH);
        buffer_add_string(&source, "; SHOW;\n");
    }
    buffer_add_string(&source, "}\n");
    return buffer_str(&source).data;
}

static bool assigns_formula(const Node *statement) {
    return statement->kids[0]->kind == NODE_ASSIGN;
}

static void formulas_have_one_value(void **state) {
    size_t formulas = formulas_wanted();
    // darn's arithmetic wraps, as the hardware does.
    setenv("CFLAGS", "-fwrapv -w", 1);
    FormulaProgram program = {"main.c", make_source(test_arena(), formulas), formulas,
                              assigns_formula};
    const bool *is_evaluated = formulas_check(*state, &program);
    size_t evaluated = 0;
    for (size_t i = 0; i < formulas; i++)
        evaluated += is_evaluated[i];
    assert_true(evaluated > formulas * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(formulas_have_one_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
