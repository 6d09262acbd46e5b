// Random C formulas have one value, whether the compiler, the runtime's interpreter or darn's
// evaluator computes it. DARN_SAMPLE and DARN_SEED choose how many and which.
#include "engine/run.h"
#include "lang/formula.h"
#include "lang/language.h"
#include "oracle/schema/build.h"
#include "support/expect.h"
#include "support/sampling.h"

#include <math.h>

enum { DEFAULT_SAMPLE = 3, FORMULAS_PER_SAMPLE = 150, MAX_DEPTH = 4, OUTPUT_LIMIT = 1 << 22 };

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

#define PICK(random, list) (list)[random_below(random, COUNT_OF(list))]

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

static void write_project(Arena *arena, const char *folder, size_t formulas) {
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
    folder_put(arena, folder, "main.c", buffer_str(&source).data);
    folder_put(arena, folder, "darn.yml", "subject:\n  program: main.c\ncases: cases\n");
    folder_put(arena, folder, "cases/1.in", "");
    folder_put(arena, folder, "cases/1.out", "");
}

// Each formula gets a site at which the runtime can evaluate that same formula.
static void add_sites(Arena *arena, const Unit *unit, MutantSchema *schema) {
    array_each (statement, &unit->marked) {
        if ((*statement)->kids[0]->kind != NODE_ASSIGN)
            continue;
        const Node *formula = (*statement)->kids[0]->kids[1];
        if (!node_has(formula, NODE_IS_FORMULA))
            fail_msg("this is taken for no formula: %.*s", STR_ARG(formula->text));
        Site *site = mutant_schema_add(arena, schema, formula, SITE_VALUE);
        site->type = language_c.site_type(formula, formula);
        site_add_formula(arena, site, formula);
    }
}

// Returns whether the evaluator gave a value.
static bool check_site(Arena *arena, const Session *session, Trial trial, const Site *site) {
    const Node *formula = site->node;
    array_push(
        arena, &trial.settings,
        (TrialSetting){site->id, WIRE_FORMULA, language_c.encode(arena, site, formula, false)});
    array_each (atom, &site->atoms)
        array_push(arena, &trial.atoms, language_c.encode(arena, site, *atom, true));
    trial.probe = session_suite(session)->probes.items;
    Outcome outcome;
    assert_ok(lane_run(session_lane(session, 0), arena, &trial, false, &outcome));
    assert_int_equal(outcome.record.rows, 1);
    if (!str_equal(outcome.output, session_outcome(session, 0)->output))
        fail_msg("the runtime and the compiler differ on %.*s", STR_ARG(formula->text));
    WireValue interpreted = outcome.record.values[0];
    WireValue evaluated;
    if (!formula_evaluate(site, formula, outcome.record.values + 1, &evaluated))
        return false;
    bool are_nan =
        site->type->kind == TYPE_REAL && isnan(evaluated.real) && isnan(interpreted.real);
    if (evaluated.kind != interpreted.kind || (evaluated.bits != interpreted.bits && !are_nan))
        fail_msg("the runtime and the evaluator differ on %.*s", STR_ARG(formula->text));
    return true;
}

static void formulas_have_one_value(void **state) {
    Arena *arena = test_arena();
    size_t formulas = FORMULAS_PER_SAMPLE * sampling_size(DEFAULT_SAMPLE);
    write_project(arena, *state, formulas);
    // darn's arithmetic wraps, as the hardware does.
    setenv("CFLAGS", "-fwrapv -w", 1);
    Config config;
    assert_ok(config_load(arena, &(Flags){.folder = *state}, &config));
    EngineRequest request = {&config, .jobs = 1};
    assert_ok(stop_open(arena, &request.stop));
    EngineRun engine;
    assert_ok(engine_run_start(arena, &request, &engine));
    assert_int_equal(session_outcome(engine.session, 0)->ending, ENDING_EXIT);
    MutantSchema schema = mutant_schema_new(arena, engine.program.units);
    add_sites(arena, engine.program.units.items[0], &schema);
    assert_int_equal(schema.sites.count - schema.marks, formulas);
    Build build = {0};
    SwitchedRequest switched = {engine.session, engine.program.units, .excluded = &engine.excluded,
                                .lasting = arena};
    assert_ok(switched_build(&switched, arena, &schema, &build));
    assert_true(build.succeeded);
    Trial trial = {&build,        schema.sites.count,           .step_limit = UINT64_MAX,
                   .seconds = 20, .output_limit = OUTPUT_LIMIT, .records = true};
    size_t evaluated = 0;
    for (size_t id = schema.marks; id < schema.sites.count; id++)
        evaluated += check_site(arena, engine.session, trial, schema.sites.items[id]);
    engine_run_close(&engine);
    stop_close(request.stop);
    assert_true(evaluated > formulas * 9 / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(formulas_have_one_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
