// Random JavaScript formulas have one value, whether the program, the runtime or darn's evaluator
// computes it, and recording them runs none of the program's code. DARN_SAMPLE and DARN_SEED choose
// how many and which.
#include "engine/run.h"
#include "lang/formula.h"
#include "lang/language.h"
#include "oracle/schema/build.h"
#include "support/expect.h"
#include "support/sampling.h"

enum { DEFAULT_SAMPLE = 3, FORMULAS_PER_SAMPLE = 150, MAX_DEPTH = 4, OUTPUT_LIMIT = 1 << 22 };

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

#define PICK(random, list) (list)[random_below(random, COUNT_OF(list))]

static void add_formula(Buffer *out, Random *random, size_t depth) {
    for (const char *at = depth ? PICK(random, patterns) : PICK(random, leaves); *at; at++) {
        if (*at == '#')
            add_formula(out, random, random_below(random, depth));
        else
            buffer_add_byte(out, *at);
    }
}

static void write_project(Arena *arena, const char *folder, size_t formulas) {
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
    folder_put(arena, folder, "main.js", buffer_str(&source).data);
    folder_put(arena, folder, "darn.yml", "subject:\n  program: main.js\ncases: cases\n");
    folder_put(arena, folder, "cases/1.in", "");
    folder_put(arena, folder, "cases/1.out", "");
}

static void add_sites(Arena *arena, const Unit *unit, MutantSchema *schema) {
    array_each (statement, &unit->marked) {
        if (!str_starts_with((*statement)->text, STR("result = ")))
            continue;
        const Node *formula = (*statement)->kids[0]->kids[1];
        if (!node_has(formula, NODE_IS_FORMULA))
            fail_msg("this is taken for no formula: %.*s", STR_ARG(formula->text));
        Site *site = mutant_schema_add(arena, schema, formula, SITE_VALUE);
        site->type = language_javascript.site_type(formula, formula);
        site_add_formula(arena, site, formula);
    }
}

// Returns whether the evaluator gave a value.
static bool check_site(Arena *arena, const Session *session, Trial trial, const Site *site) {
    const Node *formula = site->node;
    Str encoded = language_javascript.encode(arena, site, formula, false);
    array_push(arena, &trial.settings, (TrialSetting){site->id, WIRE_FORMULA, encoded});
    array_each (atom, &site->atoms)
        array_push(arena, &trial.atoms, language_javascript.encode(arena, site, *atom, true));
    trial.probe = session_suite(session)->probes.items;
    Outcome outcome;
    assert_ok(lane_run(session_lane(session, 0), arena, &trial, false, &outcome));
    assert_int_equal(outcome.record.rows, 1);
    if (!str_equal(outcome.output, session_outcome(session, 0)->output))
        fail_msg("the runtime and the program differ on %.*s", STR_ARG(formula->text));
    WireValue recorded = outcome.record.values[0];
    WireValue evaluated;
    if (!formula_evaluate(site, formula, outcome.record.values + 1, &evaluated))
        return false;
    if (evaluated.kind != recorded.kind || evaluated.bits != recorded.bits)
        fail_msg("the runtime and the evaluator differ on %.*s", STR_ARG(formula->text));
    return true;
}

static void formulas_have_one_value(void **state) {
    Arena *arena = test_arena();
    size_t formulas = FORMULAS_PER_SAMPLE * sampling_size(DEFAULT_SAMPLE);
    write_project(arena, *state, formulas);
    Config config;
    assert_ok(config_load(arena, &(Flags){.folder = *state}, &config));
    EngineRequest request = {&config, .jobs = 1};
    assert_ok(stop_open(arena, &request.stop));
    EngineRun engine;
    assert_ok(engine_run_start(arena, &request, &engine));
    assert_int_equal(session_outcome(engine.session, 0)->code, 0);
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
    for (size_t i = 0; i < formulas; i++) {
        bool is_known =
            check_site(arena, engine.session, trial, schema.sites.items[schema.marks + i]);
        assert_false(is_known && i < COUNT_OF(unsafe_leaves));
        evaluated += is_known;
    }
    engine_run_close(&engine);
    stop_close(request.stop);
    assert_true(evaluated > formulas / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(formulas_have_one_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
