// Filling holes: a planted expression must be found, and nothing cheaper may pass.
#include "lang/print.h"
#include "repair/synth/synthesis.h"
#include "repair/synth/terms.h"
#include "support/expect.h"
#include "support/simulation.h"

#include <math.h>

enum { PROBES = 8 };

// A program whose hole should hold `intended`.
static struct {
    SimulatedHole hole;
    const Node *intended; // NULL when nothing there helps
    SimulatedInput inputs[PROBES];
    const Spectrum *spectrum;
    uint64_t runs;
} program;

static Judgement judge(const Node *formula, size_t probe, SiteRecord *record) {
    SimulatedRun run = simulated_run(&program.hole, formula, program.inputs[probe]);
    *record = run.record;
    return program.intended
               ? simulated_judgement(
                     run, simulated_run(&program.hole, program.intended, program.inputs[probe]))
               : (Judgement){VERDICT_FAIL, 1};
}

static Error *run_program(Decider *decider, const Candidate *candidate, size_t probe,
                          Judgement *judgement, SiteRecord *record) {
    program.runs = ++decider->lane->executions;
    *judgement = judge(candidate->switches.items[0].formula, probe, record);
    return NULL;
}

static bool passes_all(const Node *formula) {
    for (size_t probe = 0; probe < PROBES; probe++)
        if (judge(formula, probe, &(SiteRecord){0}).verdict != VERDICT_PASS)
            return false;
    return true;
}

// False when no probe tells the intended expression from the one that is there.
static bool plant(const Node *intended, Random *random) {
    SimulatedTest tests[PROBES];
    program.intended = intended;
    for (size_t i = 0; i < PROBES; i++) {
        program.inputs[i] = simulated_input(random, 1);
        tests[i] =
            (SimulatedTest){judge(program.hole.site->node, i, &(SiteRecord){0}).verdict, "x"};
    }
    Spectrum *spectrum = simulated_spectrum(tests, PROBES);
    spectrum_summarise(test_arena(), spectrum);
    program.spectrum = spectrum;
    return spectrum->failing.count > 0;
}

static Candidate fill(double ceiling) {
    static const CandidateExecutor executor = {.run = run_program};
    Decider decider = simulated_decider(program.spectrum, &executor);
    Candidate candidate = program.hole.candidate;
    assert_ok(synthesise(&decider, test_arena(), &candidate, ceiling));
    simulated_decider_close(&decider);
    return candidate;
}

static void check_filled(const Candidate *candidate) {
    assert_int_equal(candidate->fitness.status, CANDIDATE_PASSES);
    assert_false(candidate->edit->is_hole);
    assert_ptr_equal(candidate->edit->changes.items[0].code, candidate->switches.items[0].formula);
    assert_true(passes_all(candidate->switches.items[0].formula));
    assert_true(candidate->cost == candidate->edit->price.cost);
}

static TermSource source_for(SimulatedInput input) {
    const SimulatedHole *hole = &program.hole;
    return (TermSource){hole->maker, hole->candidate.edit, hole->site,
                        simulated_run(hole, hole->site->node, input).record, STR("")};
}

static const char *text_of(const Node *code) {
    return print_text(test_arena(), code, STR("")).data;
}

static void a_condition_is_the_cheapest_term_that_passes(void **state) {
    (void)state;
    program.hole = simulated_hole(true);
    size_t planted = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        Random random = {seed};
        if (!plant(simulated_comparison(&program.hole, &random), &random))
            continue;
        planted++;
        Candidate candidate = fill(INFINITY);
        check_filled(&candidate);
        assert_true(program.runs <= 2 * (uint64_t)PROBES);
        TermSource source = source_for(program.inputs[program.spectrum->failing.items[0]]);
        Fillings terms = terms_conditions(&source);
        size_t first = 0;
        while (first + 1 < terms.count && !passes_all(terms.items[first].code))
            first++;
        assert_string_equal(text_of(candidate.switches.items[0].formula),
                            text_of(terms.items[first].code));
        assert_int_not_equal(fill(candidate.cost - 0.001).fitness.status, CANDIDATE_PASSES);
    }
    assert_true(planted > 20);
}

static void a_condition_of_two_tests_is_solved_for(void **state) {
    (void)state;
    program.hole = simulated_hole(true);
    size_t pairs = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        Random random = {seed};
        const Node *first = simulated_comparison(&program.hole, &random);
        const Node *second = simulated_comparison(&program.hole, &random);
        if (!plant(make_binary(program.hole.maker, first, seed % 2 ? OP_AND : OP_OR, second),
                   &random))
            continue;
        Candidate candidate = fill(INFINITY);
        check_filled(&candidate);
        pairs += op_is_logical(candidate.switches.items[0].formula->op);
    }
    assert_true(pairs >= 5);
}

static void a_hole_where_no_value_helps_takes_two_runs(void **state) {
    (void)state;
    program.hole = simulated_hole(true);
    assert_true(plant(NULL, &(Random){0}));
    Candidate candidate = fill(INFINITY);
    assert_int_equal(candidate.fitness.status, CANDIDATE_NO_BETTER);
    assert_true(candidate.edit->is_hole);
    assert_int_equal(program.runs, 2);
}

static void a_missing_operation_is_found(void **state) {
    (void)state;
    program.hole = simulated_hole(false);
    const SimulatedHole *hole = &program.hole;
    for (uint64_t seed = 0; seed < 12; seed++) {
        static const Op ops[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY};
        const Node *operand = seed % 4 < SIMULATED_VARIABLES ? hole->variables[seed % 4]
                                                             : make_integer(hole->maker, 2);
        assert_true(plant(make_binary(hole->maker, hole->site->node, ops[seed % 3], operand),
                          &(Random){seed}));
        Candidate candidate = fill(INFINITY);
        check_filled(&candidate);
    }
}

// No run is spent on such a term, so a simpler one must have passed the first failing probe.
static void a_second_operation_is_found_from_the_records(void **state) {
    (void)state;
    program.hole = simulated_hole(false);
    const SimulatedHole *hole = &program.hole;
    const Node *doubled =
        make_binary(hole->maker, hole->site->node, OP_MULTIPLY, make_integer(hole->maker, 2));
    const Node *intended = make_binary(hole->maker, doubled, OP_ADD, hole->variables[1]);
    Random random = {0};
    while (!plant(intended, &random) ||
           program.inputs[program.spectrum->failing.items[0]].variables[1] != 0)
        continue;
    Candidate candidate = fill(INFINITY);
    check_filled(&candidate);
}

// INFINITY when there is no such term.
static double cost_of(Fillings terms, const char *text) {
    array_each (term, &terms)
        if (str_is(str_of(text_of(term->code)), text))
            return term->price.cost;
    return INFINITY;
}

static void check_sorted(Fillings terms) {
    assert_true(terms.count > 1);
    for (size_t i = 1; i < terms.count; i++) {
        const Filling *term = &terms.items[i];
        assert_true(node_has(term->code, NODE_IS_FORMULA));
        assert_true(term[-1].price.cost < term->price.cost ||
                    (term[-1].price.cost == term->price.cost && term[-1].serial < term->serial));
    }
}

static void conditions_compare_every_pair_and_suspect_observed_numbers(void **state) {
    (void)state;
    static const char *const ops[] = {"<", "<=", ">", ">=", "==", "!="};
    static const char *const pairs[] = {"ab", "ac", "bc", "a0", "b0", "c0", "a1", "b1", "c1"};
    program.hole = simulated_hole(true);
    TermSource source = source_for((SimulatedInput){{41, 2, 3}, 1});
    Fillings terms = terms_conditions(&source);
    check_sorted(terms);
    double observed = cost_of(terms, "a == 41");
    assert_true(isfinite(observed));
    assert_true(isinf(cost_of(terms, "b == 41")));
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        for (size_t j = 0; j < COUNT_OF(ops); j++)
            assert_true(cost_of(terms, format(test_arena(), "%c %s %c", pairs[i][0], ops[j],
                                              pairs[i][1])) < observed);
}

static void terms_follow_what_each_variable_was_seen_to_be(void **state) {
    (void)state;
    program.hole = simulated_hole(true);
    TermSource source = source_for((SimulatedInput){{1, 2, 3}, 1});
    WireValue row[] = {{WIRE_BOOLEAN}, {WIRE_INT64}, {WIRE_NULL}, {WIRE_UNKNOWN}};
    source.sample.values = row;
    Fillings terms = terms_conditions(&source);
    assert_true(isfinite(cost_of(terms, "b is None")) && isfinite(cost_of(terms, "not b")));
    assert_true(isinf(cost_of(terms, "a is None")) && isinf(cost_of(terms, "a < b")));
    array_each (term, &terms)
        assert_false(node_mentions(term->code, program.hole.variables[2]));
}

static void values_take_numbers_from_the_expected_output_last(void **state) {
    (void)state;
    program.hole = simulated_hole(false);
    TermSource source = source_for((SimulatedInput){{1, 2, 3}, 1});
    source.expected = STR("17 items, -250 left\n");
    Fillings terms = terms_values(&source);
    check_sorted(terms);
    assert_true(isfinite(cost_of(terms, "17")) && isfinite(cost_of(terms, "-250")));
    assert_true(cost_of(terms, "a + c + 1") < cost_of(terms, "b * c"));
    assert_true(cost_of(terms, "b * c") < cost_of(terms, "17"));
    assert_true(isinf(cost_of(terms, "(a + c) * 1")) && isinf(cost_of(terms, "a + c + 0")));
    check_sorted(terms_extended(&source, terms));
}

// Angelic values fill more than one word of the solver's bit sets here.
static void each_solved_pair_gives_every_angelic_value(void **state) {
    (void)state;
    enum { ROWS = 100 };
    program.hole = simulated_hole(true);
    const SimulatedHole *hole = &program.hole;
    size_t solved = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        Random random = {seed};
        const Node *first = simulated_comparison(hole, &random);
        const Node *intended = make_binary(hole->maker, first, seed % 2 ? OP_AND : OP_OR,
                                           simulated_comparison(hole, &random));
        SimulatedInput inputs[ROWS];
        AngelicValues angelic = {0};
        for (size_t i = 0; i < ROWS; i++) {
            inputs[i] = simulated_input(&random, 1);
            const WireValue *row = simulated_run(hole, intended, inputs[i]).record.values;
            array_push(test_arena(), &angelic, (AngelicValue){row + 1, row->bits});
        }
        TermSource source = source_for(inputs[0]);
        Fillings pairs = terms_pairs(hole->maker, hole->site, terms_conditions(&source), angelic);
        array_each (pair, &pairs)
            for (size_t i = 0; i < ROWS; i++)
                assert_int_equal(simulated_run(hole, pair->code, inputs[i]).record.values->bits,
                                 angelic.items[i].truth);
        solved += pairs.count > 0;
    }
    assert_true(solved >= 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_condition_is_the_cheapest_term_that_passes),
        cmocka_unit_test(a_condition_of_two_tests_is_solved_for),
        cmocka_unit_test(a_hole_where_no_value_helps_takes_two_runs),
        cmocka_unit_test(a_missing_operation_is_found),
        cmocka_unit_test(a_second_operation_is_found_from_the_records),
        cmocka_unit_test(conditions_compare_every_pair_and_suspect_observed_numbers),
        cmocka_unit_test(terms_follow_what_each_variable_was_seen_to_be),
        cmocka_unit_test(values_take_numbers_from_the_expected_output_last),
        cmocka_unit_test(each_solved_pair_gives_every_angelic_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
