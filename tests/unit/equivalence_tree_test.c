// The tree of a site's runs, against a plain list of the runs that were made.
#include "repair/tuning.h"
#include "support/expect.h"
#include "support/simulation.h"

#include <string.h>

enum { SEEDS = 40, PROBES = 3, FORMULAS = 40 };

static const Judgement pass = {VERDICT_PASS}, failure = {VERDICT_FAIL, 1};

typedef const Node *Generator(const SimulatedHole *hole, Random *random);

typedef struct {
    const char *results;
    uint64_t behaviour;
} Entered;

typedef Array(Entered) EnteredRuns;

static void compare_with_list(bool is_condition, Generator *generate) {
    SimulatedHole hole = simulated_hole(is_condition);
    size_t shared = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Random random = {seed};
        EquivalenceTree *tree = equivalence_new(hole.site, PROBES);
        const Node *intended = generate(&hole, &random);
        SimulatedInput inputs[PROBES];
        EnteredRuns lists[PROBES] = {0};
        for (size_t probe = 0; probe < PROBES; probe++)
            inputs[probe] = simulated_input(&random, SIMULATED_MOST_TURNS);
        for (size_t i = 0; i < (size_t)FORMULAS * PROBES; i++) {
            size_t probe = i % PROBES;
            EquivalenceQuery query = {probe, WIRE_FORMULA, generate(&hole, &random)};
            SimulatedRun run = simulated_run(&hole, query.formula, inputs[probe]);
            Judgement truth =
                simulated_judgement(run, simulated_run(&hole, intended, inputs[probe]));
            EquivalenceAnswer answer;
            bool is_known = equivalence_ask(tree, &query, &answer);
            if (!is_known)
                answer =
                    (EquivalenceAnswer){truth, equivalence_enter(tree, &query, &run.record, truth)};
            bool is_listed = false;
            array_each (entered, &lists[probe]) {
                bool is_same = strcmp(entered->results, run.results) == 0;
                assert_int_equal(entered->behaviour == answer.behaviour, is_same);
                is_listed |= is_same;
            }
            assert_int_equal(is_known, is_listed);
            assert_int_equal(answer.judgement.verdict, truth.verdict);
            array_push(test_arena(), &lists[probe], (Entered){run.results, answer.behaviour});
            shared += is_known;
        }
        equivalence_free(tree);
    }
    assert_true(shared > (size_t)SEEDS * FORMULAS);
}

static void a_condition_is_known_exactly_when_its_values_were_seen(void **state) {
    (void)state;
    compare_with_list(true, simulated_comparison);
}

static void a_number_is_known_exactly_when_its_values_were_seen(void **state) {
    (void)state;
    compare_with_list(false, simulated_arithmetic);
}

// One probe that evaluates `a < b` once, with a = 1, b = 2 and c = 0.
typedef struct {
    SimulatedHole hole;
    EquivalenceTree *tree;
    EquivalenceQuery query;
    SiteRecord record;
} Fixture;

static int open_fixture(void **state) {
    Fixture *fixture = *state = NEW(test_arena(), Fixture);
    fixture->hole = simulated_hole(true);
    fixture->tree = equivalence_new(fixture->hole.site, 1);
    fixture->query = (EquivalenceQuery){0, WIRE_FORMULA, fixture->hole.site->node};
    fixture->record =
        simulated_run(&fixture->hole, fixture->query.formula, (SimulatedInput){{1, 2, 0}, 1})
            .record;
    return 0;
}

static int close_fixture(void **state) {
    equivalence_free(((Fixture *)*state)->tree);
    return 0;
}

static void enter(Fixture *fixture, SiteRecord record, Judgement judgement) {
    equivalence_enter(fixture->tree, &fixture->query, &record, judgement);
}

static bool knows(const Fixture *fixture, const Node *formula, uint32_t choice) {
    return equivalence_ask(fixture->tree, &(EquivalenceQuery){0, choice, formula},
                           &(EquivalenceAnswer){0});
}

static bool knows_own(const Fixture *fixture) {
    return knows(fixture, fixture->query.formula, fixture->query.choice);
}

static SiteRecord with_value(SiteRecord record, size_t column, WireValue value) {
    WireValue *values = arena_copy(test_arena(), record.values, record.width * sizeof *values);
    values[column] = value;
    return (SiteRecord){values, 1, record.width};
}

static void an_incomplete_run_teaches_nothing(void **state) {
    Fixture *fixture = *state;
    SiteRecord truncated = fixture->record;
    truncated.truncated = true;
    enter(fixture, truncated, failure);
    enter(fixture, fixture->record, (Judgement){VERDICT_BROKEN});
    enter(fixture, with_value(fixture->record, 0, (WireValue){WIRE_UNKNOWN}), failure);
    assert_false(knows_own(fixture));
    assert_false(equivalence_has_passed(fixture->tree, 0));
    enter(fixture, fixture->record, pass);
    assert_true(knows_own(fixture));
    assert_true(equivalence_has_passed(fixture->tree, 0));
}

static void equal_values_with_two_verdicts_end_the_sharing(void **state) {
    Fixture *fixture = *state;
    enter(fixture, fixture->record, pass);
    enter(fixture, fixture->record, failure);
    assert_false(knows_own(fixture));
}

static void equal_values_with_two_lengths_end_the_sharing(void **state) {
    Fixture *fixture = *state;
    enter(fixture, fixture->record, pass);
    enter(fixture, (SiteRecord){.width = fixture->record.width}, pass);
    assert_false(knows_own(fixture));
}

static void an_atom_that_varies_decides_nothing(void **state) {
    Fixture *fixture = *state;
    const SimulatedHole *hole = &fixture->hole;
    const Node *with_c = make_binary(hole->maker, hole->variables[2], OP_LESS, hole->variables[1]);
    assert_int_equal(hole->site->atoms.items[2]->hash, hole->variables[2]->hash);
    enter(fixture, fixture->record, pass);
    assert_true(knows(fixture, with_c, WIRE_FORMULA));
    enter(fixture, with_value(fixture->record, 3, (WireValue){WIRE_INT64, .integer = 1}), pass);
    assert_false(knows(fixture, with_c, WIRE_FORMULA));
    assert_true(knows_own(fixture));
}

static void a_site_that_is_not_reached_has_one_verdict(void **state) {
    Fixture *fixture = *state;
    enter(fixture, (SiteRecord){.width = fixture->record.width}, failure);
    assert_true(knows(fixture, make_boolean(fixture->hole.maker, false), WIRE_FORMULA));
    assert_true(equivalence_is_hopeless(fixture->tree, 0, WIRE_FORMULA));
}

static void guarded_statements_share_only_a_false_guard(void **state) {
    Fixture *fixture = *state;
    fixture->query.choice = WIRE_FIRST_ALTERNATIVE;
    enter(fixture, fixture->record, pass);
    enter(fixture, with_value(fixture->record, 0, (WireValue){WIRE_BOOLEAN}), failure);
    assert_true(knows_own(fixture));
    assert_false(knows(fixture, fixture->query.formula, WIRE_FIRST_ALTERNATIVE + 1));
    assert_true(
        knows(fixture, make_boolean(fixture->hole.maker, false), WIRE_FIRST_ALTERNATIVE + 1));
}

// True throughout but at `false_row`, with the row's number as the first atom.
static SiteRecord long_record(const Fixture *fixture, size_t rows, size_t false_row) {
    size_t width = fixture->record.width;
    WireValue *values = NEW_ARRAY(test_arena(), WireValue, rows * width);
    for (size_t row = 0; row < rows; row++) {
        values[row * width] = (WireValue){WIRE_BOOLEAN, .bits = row != false_row};
        values[row * width + 1] = (WireValue){WIRE_INT64, .bits = row};
    }
    return (SiteRecord){values, rows, width};
}

static void the_sample_holds_both_ends_of_the_first_run(void **state) {
    Fixture *fixture = *state;
    enter(fixture, long_record(fixture, 1000, 0), failure);
    enter(fixture, fixture->record, failure);
    SiteRecord sample = equivalence_sample(fixture->tree, 0);
    assert_int_equal(sample.rows, SAMPLE_ROWS);
    assert_int_equal(sample.values[1].integer, 999);
    assert_int_equal(sample.values[sample.width + 1].integer, 0);
}

static void the_tree_stops_growing_at_its_limit(void **state) {
    Fixture *fixture = *state;
    for (size_t run = 0; run < 80; run++)
        enter(fixture, long_record(fixture, 1000, run), failure);
    assert_in_range(equivalence_size(fixture->tree), TREE_BYTES, 2 * TREE_BYTES);
}

enum { TURNS = 3, SEQUENCES = 1 << TURNS };

// The run that gives these truths, lowest bit first. Its first atom is the turn.
static SiteRecord sequence_record(size_t width, unsigned truths) {
    WireValue *values = NEW_ARRAY(test_arena(), WireValue, TURNS * width);
    for (unsigned turn = 0; turn < TURNS; turn++) {
        values[turn * width] = (WireValue){WIRE_BOOLEAN, .bits = truths >> turn & 1};
        values[turn * width + 1] = (WireValue){WIRE_INT64, .bits = turn};
    }
    return (SiteRecord){values, TURNS, width};
}

// Every sequence that gives the angelic values must be one that passed.
static void check_angelic_values(AngelicValues angelic, unsigned passed, bool preferred) {
    for (unsigned truths = 0; truths < SEQUENCES; truths++) {
        bool meets = true;
        array_each (angelic_value, &angelic)
            meets &= (truths >> angelic_value->atoms[0].bits & 1) == angelic_value->truth;
        assert_true(!meets || (passed >> truths & 1));
    }
    if (passed >> (preferred ? SEQUENCES - 1 : 0) & 1)
        array_each (angelic_value, &angelic)
            assert_int_equal(angelic_value->truth, preferred);
}

static void angelic_values_agree_with_trying_every_sequence(void **state) {
    (void)state;
    SimulatedHole hole = simulated_hole(true);
    size_t hopeless = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        Random random = {seed};
        EquivalenceTree *tree = equivalence_new(hole.site, 1);
        unsigned entered = 0; // both are sets of sequences
        unsigned passed = 0;
        for (unsigned truths = 0; truths < SEQUENCES; truths++) {
            if (random_below(&random, 10) == 0)
                continue;
            bool passes = random_below(&random, 6) == 0;
            SiteRecord record = sequence_record(hole.site->atoms.count + 1, truths);
            equivalence_enter(tree, &(EquivalenceQuery){0, WIRE_FORMULA, hole.site->node}, &record,
                              passes ? pass : failure);
            entered |= 1U << truths;
            passed |= (unsigned)passes << truths;
        }
        bool is_hopeless = entered == (1U << SEQUENCES) - 1 && !passed;
        assert_int_equal(equivalence_is_hopeless(tree, 0, WIRE_FORMULA), is_hopeless);
        hopeless += is_hopeless;
        AngelicValues angelic = {0};
        assert_int_equal(
            equivalence_angelic_values(tree, test_arena(), 0, WIRE_FORMULA, seed % 2, &angelic),
            passed != 0);
        if (passed)
            check_angelic_values(angelic, passed, seed % 2);
        equivalence_free(tree);
    }
    assert_true(hopeless > 10);
}

#define fixture_test(test) cmocka_unit_test_setup_teardown(test, open_fixture, close_fixture)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_condition_is_known_exactly_when_its_values_were_seen),
        cmocka_unit_test(a_number_is_known_exactly_when_its_values_were_seen),
        fixture_test(an_incomplete_run_teaches_nothing),
        fixture_test(equal_values_with_two_verdicts_end_the_sharing),
        fixture_test(equal_values_with_two_lengths_end_the_sharing),
        fixture_test(an_atom_that_varies_decides_nothing),
        fixture_test(a_site_that_is_not_reached_has_one_verdict),
        fixture_test(guarded_statements_share_only_a_false_guard),
        fixture_test(the_sample_holds_both_ends_of_the_first_run),
        fixture_test(the_tree_stops_growing_at_its_limit),
        cmocka_unit_test(angelic_values_agree_with_trying_every_sequence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
