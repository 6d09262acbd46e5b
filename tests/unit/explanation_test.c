// What explain() reports beside the formula, and how it ends when things go wrong.
#include "support/expect.h"
#include "support/made_up.h"

#include <math.h>
#include <string.h>

static Explanation explained(MadeUpSubject *subject) {
    Explanation explanation;
    assert_null(explain(test_arena(), &subject->question, &explanation));
    return explanation;
}

static MadeUpSubject *subject_of(MadeUp made_up) {
    return made_up_open(test_arena(), arena_copy(test_arena(), &made_up, sizeof made_up), 1);
}

static bool is_between(const MadeUpInput *in) {
    return in->values[1].integer < in->values[0].integer &&
           in->values[0].integer < in->values[2].integer;
}

static const MadeUp between = {"x: int, y: int, z: int", is_between};

static void a_pair_is_small_and_close(void **state) {
    (void)state;
    Explanation explanation = explained(subject_of(between));
    assert_int_equal(explanation.pairs.count, 1);
    const ExplainMinimalPair *pair = explanation.pairs.items;
    assert_true(pair->changed.comparison->differs && !pair->same.comparison->differs);
    assert_in_range(pair->changed.input.text.size, 9, 10);
    assert_in_range(str_distance(test_arena(), pair->changed.input.text, pair->same.input.text), 1,
                    2);
    assert_true(explanation.are_fresh && explanation.measured == 200);
    assert_false(explanation.everything_differs || explanation.was_stopped);
}

static void the_seed_fixes_all_that_runs(void **state) {
    (void)state;
    MadeUpSubject *subject = subject_of(between);
    Explanation first = explained(subject);
    size_t runs = subject->runs.count;
    Explanation again = explained(subject);
    assert_int_equal(subject->runs.count, runs);
    assert_int_equal(again.tried, first.tried);
    subject->question.seed++;
    explained(subject);
    assert_true(subject->runs.count > runs);
}

static void a_quick_effort_runs_few_inputs(void **state) {
    (void)state;
    MadeUpSubject *subject = subject_of(between);
    subject->question.effort = EFFORT_QUICK;
    assert_string_equal(explained(subject).english, "y < x < z");
    assert_in_range(subject->runs.count, 1, 200);
}

static bool changes_at_zero_and_below(const MadeUpInput *in) {
    in->comparison->old.termination =
        str_of(in->values[0].integer <= 0 ? "raises ValueError" : "returns");
    in->comparison->new.termination =
        str_of(in->values[0].integer < 0 ? "raises TypeError" : "returns");
    return in->values[0].integer <= 0;
}

static void each_kind_of_change_has_a_clause(void **state) {
    (void)state;
    Explanation explanation = explained(subject_of((MadeUp){"x: int", changes_at_zero_and_below}));
    assert_int_equal(explanation.kinds.count, 2);
    assert_str(explanation.kinds.items[0].new_termination, "raises TypeError");
    assert_string_equal(explanation.kinds.items[0].english, "x < 0");
    assert_str(explanation.kinds.items[0].example.input.text, "[-1]");
    assert_string_equal(explanation.kinds.items[1].english, "x == 0");
}

static bool is_same(const MadeUpInput *in) {
    return in == NULL;
}

static bool is_never_reached(const MadeUpInput *in) {
    in->comparison->reaches_change = false;
    return false;
}

static void no_difference_is_said_only_of_code_that_ran(void **state) {
    (void)state;
    Explanation same = explained(subject_of((MadeUp){"x: int, s: word", is_same}));
    assert_int_equal(same.status, NO_DIFFERENCE);
    assert_true(same.tried == 4000 && same.reached == same.tried && !same.formula);
    Explanation idle = explained(subject_of((MadeUp){"x: int(1..5)", is_never_reached}));
    assert_int_equal(idle.status, NOT_EXERCISED);
    assert_true(idle.tried == 5 && idle.reached == 0);
}

// Each of three fields must be one of the constants, and each that is takes a new path.
static bool is_behind_guards(const MadeUpInput *in) {
    static const int64_t keys[] = {4242, -977, 65001};
    size_t passed = 0;
    while (passed < 3 && in->values[passed].integer == keys[passed])
        passed++;
    in->comparison->old.path = in->comparison->new.path = 1 + passed;
    return in->comparison->reaches_change = passed == 3;
}

static bool is_at_a_computed_value(const MadeUpInput *in) {
    Value total = {VALUE_INTEGER, .integer = 3 * in->values[0].integer + 17};
    array_push(in->arena, &in->comparison->sightings, (ComparisonValue){"total", total});
    return total.integer == 250007;
}

static void paths_and_values_lead_to_a_rare_input(void **state) {
    (void)state;
    Explanation guarded = explained(
        subject_of((MadeUp){"a: int, b: int, c: int", is_behind_guards, "[4242, -977, 65001]"}));
    assert_string_equal(guarded.english, "a == 4242 and b == -977 and c == 65001");
    // Only one input differs, so there is no fresh one to measure the recall on.
    assert_false(guarded.are_fresh);
    assert_string_equal(
        explained(subject_of((MadeUp){"x: int(0..1000000)", is_at_a_computed_value, "[250007]"}))
            .english,
        "x == 83330");
}

static bool is_any(const MadeUpInput *in) {
    return in != NULL;
}

static void everything_differing_is_flagged(void **state) {
    (void)state;
    assert_true(explained(subject_of((MadeUp){"x: int", is_any})).everything_differs);
}

static bool is_noise(const MadeUpInput *in) {
    return str_hash(str_of(in->text), 0) % 3 == 0;
}

static void noise_is_not_explained(void **state) {
    (void)state;
    MadeUpSubject *subject = subject_of((MadeUp){"x: int, y: int", is_noise});
    Explanation explanation = explained(subject);
    assert_int_equal(explanation.status, UNEXPLAINED);
    assert_true(explanation.pairs.count > 0);
    assert_null(explanation.english);
    assert_null(explanation.kinds.items[0].english);
}

static bool is_nearly_positive(const MadeUpInput *in) {
    return in->values[0].integer > 0 && str_hash(str_of(in->text), 0) % 8 != 0;
}

static void the_floors_decide_the_status(void **state) {
    (void)state;
    MadeUpSubject *subject = subject_of((MadeUp){"x: int, y: int", is_nearly_positive});
    subject->question.rounds = 3;
    Explanation explanation = explained(subject);
    assert_int_equal(explanation.status, EXPLAINED);
    assert_string_equal(explanation.english, "x > 0");
    assert_true(explanation.precision > 0.75 && explanation.precision < 0.97);
    assert_in_range(explanation.rounds, 1, 3);
    array_each (witness, &explanation.counterexamples)
        assert_false(witness->comparison->differs);
    subject->question.min_precision = 0.98;
    assert_int_equal(explained(subject).status, UNEXPLAINED);
}

// Small numbers show only the first of the ranges.
static bool is_in_a_range(const MadeUpInput *in) {
    int64_t x = in->values[0].integer;
    return (x > 3 && x < 50) || x > 40000000;
}

static bool is_large_and_odd(const MadeUpInput *in) {
    return in->values[0].integer > in->values[1].integer && in->values[0].integer % 2 != 0;
}

static void a_condition_holds_far_from_where_it_was_learnt(void **state) {
    (void)state;
    Explanation ranges = explained(subject_of((MadeUp){"x: int", is_in_a_range}));
    assert_string_equal(ranges.english, "x > 40000000 or 3 < x < 50");
    assert_contains(ranges.range, "x from -");
    // Doubles cannot tell these integers apart.
    Explanation exact = explained(
        subject_of((MadeUp){"a: int, b: int", is_large_and_odd,
                            .examples = "[\"[9223372036854775807, 9223372036854775806]\"]"}));
    assert_string_equal(exact.english, "a > b and a is odd");
    assert_int_equal(exact.counterexamples.count, 0);
}

static bool is_positive_but_one(const MadeUpInput *in) {
    return in->values[0].integer > 0 && in->values[0].integer != 151377;
}

static void a_stray_exception_is_a_counterexample_and_no_clause(void **state) {
    (void)state;
    Explanation explanation = explained(
        subject_of((MadeUp){"x: int", is_positive_but_one, .examples = "[\"[151377]\"]"}));
    assert_string_equal(explanation.english, "x > 0");
    assert_int_equal(explanation.counterexamples.count, 1);
    assert_true(explanation.precision < 1 && explanation.recall == 1 && !explanation.are_fresh);
}

static bool has_a_dash_mostly(const MadeUpInput *in) {
    return str_contains(in->values[0].text, STR("-")) && str_hash(str_of(in->text), 0) % 4 != 0;
}

static void what_no_formula_fits_gets_a_necessary_condition(void **state) {
    (void)state;
    Explanation explanation =
        explained(subject_of((MadeUp){"s: string, n: int", has_a_dash_mostly, "[\"-\"]"}));
    assert_string_equal(explanation.english, "s contains \"-\"");
    assert_int_equal(explanation.status, EXPLAINED);
    assert_false(explanation.has_misses);
}

static bool has_a_tag(const MadeUpInput *in) {
    return str_contains(in->values[0].text, STR("<a href=x/>"));
}

static void the_length_of_an_example_is_no_condition(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3; seed++) {
        MadeUpSubject *subject = subject_of((MadeUp){
            "s: string, n: int", has_a_tag, .examples = "[\"[\\\"so <a href=x/> on\\\", 1]\"]"});
        subject->question.seed = seed;
        Explanation explanation = explained(subject);
        bool holds = true;
        const GrammarTree *longer =
            grammar_parse(subject->question.grammar, test_arena(),
                          STR("[\"well, so <a href=x/> and on\", 2]"), NULL);
        assert_int_equal(explanation.status, EXPLAINED);
        assert_null(formula_holds(explanation.formula, test_arena(), longer, NULL, &holds));
        assert_true(holds);
    }
}

static void a_stop_gives_the_best_so_far(void **state) {
    (void)state;
    for (size_t runs = 1; runs < 380; runs += 17) {
        MadeUpSubject *subject = subject_of(between);
        subject->most_runs = runs;
        subject->failure = ERROR_STOPPED;
        Explanation explanation = explained(subject);
        assert_true(explanation.was_stopped || explanation.tried < runs);
        assert_true(explanation.status != EXPLAINED || explanation.measured >= 20);
        if (runs > 150)
            assert_string_equal(explanation.english, "y < x < z");
    }
    Stop *stop;
    assert_null(stop_open(test_arena(), &stop));
    stop_cancel(stop);
    MadeUpSubject *subject = subject_of(between);
    subject->question.stop = stop;
    Explanation explanation = explained(subject);
    assert_true(explanation.was_stopped && explanation.tried == 0 && isnan(explanation.recall));
    stop_close(stop);
}

static void a_failure_of_the_subject_is_passed_on(void **state) {
    (void)state;
    MadeUpSubject *subject = subject_of(between);
    subject->most_runs = 120;
    subject->failure = ERROR_PROJECT;
    Explanation explanation;
    assert_error(explain(test_arena(), &subject->question, &explanation), ERROR_PROJECT, "gave out",
                 "try again");
}

static Error *read_formula(const char *json, const Formula **formula) {
    const Grammar *grammar;
    assert_null(grammar_read(test_arena(), "g",
                             STR("<start> ::= <n> | <n> \",\" <start>\n<n> ::= \"0\"..\"9\""),
                             &grammar));
    Value datum;
    assert_true(value_parse(test_arena(), str_of(json), &datum));
    return formula_read(test_arena(), "saved.json", &datum, grammar, formula);
}

static void a_damaged_formula_is_refused(void **state) {
    (void)state;
    const Formula *formula;
    assert_null(read_formula("{\"condition\": [\"some\", \"<n>\", [\">\", [\"value\", [\"it\", "
                             "\"<n>\"]], [\"number\", 3]]]}",
                             &formula));
    assert_string_equal(formula_english(test_arena(), formula), "some <n> > 3");
    static const char *const damaged[] = {
        "[]",
        "[\"xor\"]",
        "[\"not\"]",
        "[\"number\", 1]",
        "[\"present\", [\"it\", \"<n>\"]]",
        "[\"present\", [\"input\", \"<n>\"]]",
        "[\"present\", [\"nth\", \"<m>\", 0, [\"input\", \"<start>\"]]]",
        "[\"present\", [\"nth\", \"<n>\", -1, [\"input\", \"<start>\"]]]",
        "[\"starts\", [\"literal\", \"\"], [\"class\", 7]]",
        "[\"matches\", {\"moves\": []}, [\"literal\", \"\"]]",
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        assert_error(
            read_formula(format(test_arena(), "{\"condition\": %s}", damaged[i]), &formula),
            ERROR_INPUT, "saved.json: this part of the formula", "--save");
    assert_error(read_formula("{}", &formula), ERROR_INPUT, "no `condition`", "--save");
    assert_error(
        read_formula(
            "{\"condition\": [\"and\"], \"fields\": [{\"name\": \"x\", \"type\": \"list\"}]}",
            &formula),
        ERROR_INPUT, "`fields` are damaged", "--save");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pair_is_small_and_close),
        cmocka_unit_test(the_seed_fixes_all_that_runs),
        cmocka_unit_test(a_quick_effort_runs_few_inputs),
        cmocka_unit_test(each_kind_of_change_has_a_clause),
        cmocka_unit_test(no_difference_is_said_only_of_code_that_ran),
        cmocka_unit_test(paths_and_values_lead_to_a_rare_input),
        cmocka_unit_test(everything_differing_is_flagged),
        cmocka_unit_test(noise_is_not_explained),
        cmocka_unit_test(the_floors_decide_the_status),
        cmocka_unit_test(a_condition_holds_far_from_where_it_was_learnt),
        cmocka_unit_test(a_stray_exception_is_a_counterexample_and_no_clause),
        cmocka_unit_test(what_no_formula_fits_gets_a_necessary_condition),
        cmocka_unit_test(the_length_of_an_example_is_no_condition),
        cmocka_unit_test(a_stop_gives_the_best_so_far),
        cmocka_unit_test(a_failure_of_the_subject_is_passed_on),
        cmocka_unit_test(a_damaged_formula_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
