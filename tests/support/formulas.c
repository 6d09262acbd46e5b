#include "support/formulas.h"

#include "engine/run.h"
#include "lang/formula.h"
#include "lang/language.h"
#include "oracle/schema/build.h"

#include <math.h>

enum { DEFAULT_SAMPLE = 3, FORMULAS_PER_SAMPLE = 150, OUTPUT_LIMIT = 1 << 22 };

size_t formulas_wanted(void) {
    return FORMULAS_PER_SAMPLE * sampling_size(DEFAULT_SAMPLE);
}

// Each formula gets a site at which the runtime can evaluate that same formula.
static void add_sites(Arena *arena, const FormulaProgram *program, const Unit *unit,
                      MutantSchema *schema) {
    array_each (statement, &unit->marked) {
        if (!program->assigns_formula(*statement))
            continue;
        const Node *formula = (*statement)->kids[0]->kids[1];
        if (!node_has(formula, NODE_IS_FORMULA))
            fail_msg("this is taken for no formula: %.*s", STR_ARG(formula->text));
        Site *site = mutant_schema_add(arena, schema, formula, SITE_VALUE);
        site->type = unit->language->site_type(formula, formula);
        site_add_formula(arena, site, formula);
    }
}

// Returns whether the evaluator gave a value.
static bool check_site(Arena *arena, const Session *session, Trial trial, const Site *site) {
    const Node *formula = site->node;
    const Language *language = formula->unit->language;
    array_push(
        arena, &trial.settings,
        (TrialSetting){site->id, WIRE_FORMULA, language->encode(arena, site, formula, false)});
    array_each (atom, &site->atoms)
        array_push(arena, &trial.atoms, language->encode(arena, site, *atom, true));
    trial.probe = session_suite(session)->probes.items;
    Outcome outcome;
    assert_ok(lane_run(session_lane(session, 0), arena, &trial, false, &outcome));
    assert_int_equal(outcome.record.rows, 1);
    if (!str_equal(outcome.output, session_outcome(session, 0)->output))
        fail_msg("the runtime and the program differ on %.*s", STR_ARG(formula->text));
    WireValue interpreted = outcome.record.values[0];
    WireValue evaluated;
    if (!formula_evaluate(site, formula, outcome.record.values + 1, &evaluated))
        return false;
    // C does not say which bits a NaN has.
    bool are_nan = language == &language_c && site->type->kind == TYPE_REAL &&
                   isnan(evaluated.real) && isnan(interpreted.real);
    if (evaluated.kind != interpreted.kind || (evaluated.bits != interpreted.bits && !are_nan))
        fail_msg("the runtime and the evaluator differ on %.*s", STR_ARG(formula->text));
    return true;
}

const bool *formulas_check(const char *folder, const FormulaProgram *program) {
    Arena *arena = test_arena();
    folder_put(arena, folder, program->file, program->source);
    folder_put(arena, folder, "darn.yml",
               format(arena, "subject:\n  program: %s\ncases: cases\n", program->file));
    folder_put(arena, folder, "cases/1.in", "");
    folder_put(arena, folder, "cases/1.out", "");
    Config config;
    assert_ok(config_load(arena, &(Flags){.folder = folder}, &config));
    EngineRequest request = {&config, .jobs = 1};
    assert_ok(stop_open(arena, &request.stop));
    EngineRun engine;
    assert_ok(engine_run_start(arena, &request, &engine));
    assert_int_equal(session_outcome(engine.session, 0)->ending, ENDING_EXIT);
    assert_int_equal(session_outcome(engine.session, 0)->code, 0);
    MutantSchema schema = mutant_schema_new(arena, engine.program.units);
    add_sites(arena, program, engine.program.units.items[0], &schema);
    assert_int_equal(schema.sites.count - schema.marks, program->count);
    Build build = {0};
    SwitchedRequest switched = {engine.session, engine.program.units, .excluded = &engine.excluded,
                                .lasting = arena};
    assert_ok(switched_build(&switched, arena, &schema, &build));
    assert_true(build.succeeded);
    Trial trial = {&build,        schema.sites.count,           .step_limit = UINT64_MAX,
                   .seconds = 20, .output_limit = OUTPUT_LIMIT, .records = true};
    bool *is_evaluated = NEW_ARRAY(arena, bool, program->count);
    for (size_t i = 0; i < program->count; i++)
        is_evaluated[i] =
            check_site(arena, engine.session, trial, schema.sites.items[schema.marks + i]);
    engine_run_close(&engine);
    stop_close(request.stop);
    return is_evaluated;
}
