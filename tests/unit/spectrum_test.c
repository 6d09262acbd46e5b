// Fault localisation and the clusters of failing tests, against their definitions.
#include "repair/localise/clusters.h"
#include "repair/tuning.h"
#include "support/expect.h"
#include "support/simulation.h"

#include <math.h>

enum { SEEDS = 150 };

#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-9)
#define MARKS(...) ((Indexes){(size_t[]){__VA_ARGS__}, COUNT_OF(((size_t[]){__VA_ARGS__}))})

static double plain_ochiai(const SimulatedTest *tests, size_t count, size_t mark) {
    double failing = 0;
    double reaching = 0;
    double both = 0;
    for (size_t i = 0; i < count; i++) {
        failing += tests[i].verdict == VERDICT_FAIL;
        reaching += tests[i].reaches[mark] == 'x' && tests[i].verdict != VERDICT_FLAKY;
        both += tests[i].reaches[mark] == 'x' && tests[i].verdict == VERDICT_FAIL;
    }
    return both > 0 ? both / sqrt(failing * reaching) : 0;
}

static Spectrum *summarised(const SimulatedTest *tests, size_t count) {
    Spectrum *spectrum = simulated_spectrum(tests, count);
    spectrum_summarise(test_arena(), spectrum);
    return spectrum;
}

static void check_order(const SimulatedTest *tests, Indexes probes, Verdict verdict) {
    for (size_t i = 0; i < probes.count; i++) {
        const SimulatedTest *test = &tests[probes.items[i]];
        const SimulatedTest *before = i ? &tests[probes.items[i - 1]] : NULL;
        assert_int_equal(test->verdict, verdict);
        assert_true(!before || before->effort < test->effort ||
                    (before->effort == test->effort && before < test));
    }
}

static void suspicion_is_ochiai_without_flaky_tests(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Random random = {seed};
        size_t count = 2 + random_below(&random, 10);
        size_t marks = 1 + seed; // so every size around a word of bits
        SimulatedTest *tests = simulated_tests(&random, count, marks);
        tests[count - 1].verdict = VERDICT_FLAKY;
        Spectrum *spectrum = summarised(tests, count);
        double highest = 0;
        for (size_t mark = 0; mark < marks; mark++) {
            assert_near(spectrum->suspicion[mark], plain_ochiai(tests, count, mark));
            assert_int_equal(spectrum_reaches(spectrum, 0, MARKS(mark)),
                             tests[0].reaches[mark] == 'x');
            highest = MAX(highest, spectrum->suspicion[mark]);
        }
        assert_near(spectrum->highest, highest);
        assert_int_equal(spectrum->failing.count + spectrum->passing.count, count - 1);
        assert_near(spectrum->distance, (double)spectrum->failing.count);
        check_order(tests, spectrum->failing, VERDICT_FAIL);
        check_order(tests, spectrum->passing, VERDICT_PASS);
    }
}

static void all_tests_reach_what_only_loading_runs(void **state) {
    (void)state;
    SimulatedTest tests[] = {
        {VERDICT_FAIL, ".xx."}, {VERDICT_PASS, "...."}, {VERDICT_PASS, "...."}};
    Spectrum *spectrum = simulated_spectrum(tests, COUNT_OF(tests));
    // The last is a site that is no mark.
    Outcome load = {.covered = (uint32_t[]){0, 1, 70}, .covered_count = 3};
    assert_int_equal(spectrum_mark(spectrum, spectrum->loaded, &load), 2);
    spectrum_summarise(test_arena(), spectrum);
    assert_near(spectrum->suspicion[0], 1 / sqrt(3));
    assert_near(spectrum->suspicion[1], 1);
    assert_near(spectrum->suspicion[3], 0);
    assert_near(spectrum_cost(spectrum, MARKS(0)), rank_weight(FEATURE_UNPLACED));
}

static void a_place_costs_by_its_most_suspicious_mark(void **state) {
    (void)state;
    SimulatedTest tests[] = {{VERDICT_FAIL, "xx."}, {VERDICT_PASS, ".xx"}};
    Spectrum *spectrum = summarised(tests, COUNT_OF(tests));
    double weight = rank_weight(FEATURE_UNSUSPICIOUS);
    assert_near(spectrum_cost(spectrum, MARKS(0)), 0);
    assert_near(spectrum_cost(spectrum, MARKS(2)), weight);
    assert_near(spectrum_cost(spectrum, MARKS(1, 2)), weight * (1 - 1 / sqrt(2)));
    assert_near(spectrum_cost(spectrum, (Indexes){0}), rank_weight(FEATURE_UNPLACED));
}

static void what_was_just_changed_ranks_first(void **state) {
    (void)state;
    enum { COUNT = 8, MARK_COUNT = 12 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Random random = {seed};
        SimulatedTest *tests = simulated_tests(&random, COUNT, MARK_COUNT);
        Spectrum *before = summarised(tests, COUNT);
        Spectrum *after = summarised(tests, COUNT);
        SpectrumFocus focus[MARK_COUNT];
        for (size_t mark = 0; mark < MARK_COUNT; mark++)
            focus[mark] = (SpectrumFocus)random_below(&random, FOCUS_STATEMENT + 1);
        spectrum_focus(after, focus);
        for (size_t a = 0; a < MARK_COUNT; a++) {
            assert_int_equal(after->suspicion[a] > 0, before->suspicion[a] > 0);
            assert_true(after->suspicion[a] <= after->highest);
            for (size_t b = 0; before->suspicion[a] > 0 && b < MARK_COUNT; b++)
                if (focus[a] > focus[b] ||
                    (focus[a] == focus[b] && before->suspicion[a] > before->suspicion[b]))
                    assert_true(after->suspicion[a] > after->suspicion[b] - 1e-9);
        }
    }
}

// A program whose function N has the marks 2N and 2N + 1.
typedef struct {
    const Unit *unit;
    MutantSchema schema;
} Functions;

static Functions functions(size_t count) {
    Buffer text = {.arena = test_arena()};
    for (size_t i = 0; i < count; i++)
        buffer_format(&text, "def f%zu(a):\n    a += 1\n    return a\n", i);
    Functions made = {simulated_unit(buffer_str(&text).data)};
    made.schema = mutant_schema_new(test_arena(), (Units){&made.unit, 1, 1});
    assert_int_equal(made.schema.marks, 2 * count);
    return made;
}

static Spectrum *clustered(const Functions *program, const SimulatedTest *tests, size_t count) {
    Spectrum *spectrum = simulated_spectrum(tests, count);
    clusters_find(test_arena(), &program->schema, spectrum);
    spectrum_summarise(test_arena(), spectrum);
    return spectrum;
}

// The greedy cover that clusters.h describes. Sets the function that explains each test, or -1.
static void plain_clusters(const SimulatedTest *given, size_t count, size_t marks, int *function) {
    SimulatedTest *tests = arena_copy(test_arena(), given, count * sizeof *given);
    for (size_t i = 0; i < count; i++)
        function[i] = -1;
    for (;;) {
        size_t best = 0;
        for (size_t mark = 1; mark < marks; mark++)
            if (plain_ochiai(tests, count, mark) > plain_ochiai(tests, count, best))
                best = mark;
        if (plain_ochiai(tests, count, best) == 0)
            return;
        for (size_t i = 0; i < count; i++) {
            if (tests[i].verdict == VERDICT_FAIL && tests[i].reaches[best] == 'x') {
                function[i] = (int)best / 2;
                tests[i].verdict = VERDICT_FLAKY;
            }
        }
    }
}

static void clusters_are_the_greedy_cover_by_function(void **state) {
    (void)state;
    enum { COUNT = 12, FUNCTIONS = 4, MARK_COUNT = 2 * FUNCTIONS };
    Functions program = functions(FUNCTIONS);
    size_t several = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        SimulatedTest *tests = simulated_tests(&(Random){seed}, COUNT, MARK_COUNT);
        Spectrum *spectrum = clustered(&program, tests, COUNT);
        int function[COUNT];
        plain_clusters(tests, COUNT, MARK_COUNT, function);
        for (size_t a = 0; a < COUNT; a++) {
            assert_int_equal(spectrum->profiles[a].cluster > 0, function[a] >= 0);
            for (size_t b = 0; b < a; b++)
                assert_int_equal(spectrum->profiles[a].cluster == spectrum->profiles[b].cluster,
                                 function[a] == function[b]);
        }
        // Each cluster's best suspect is as suspicious as any.
        array_each (cluster, &spectrum->clusters)
            for (size_t mark = 0; mark < MARK_COUNT; mark++)
                if (cluster->suspicion[mark] == cluster->highest)
                    assert_near(spectrum->suspicion[mark], spectrum->highest);
        several += spectrum->clusters.count > 1;
    }
    assert_true(several > SEEDS / 2);
}

static void the_last_cluster_takes_those_without_room(void **state) {
    (void)state;
    enum { COUNT = MAX_CLUSTERS + 2 };
    Functions program = functions(COUNT);
    SimulatedTest tests[COUNT];
    for (int i = 0; i < COUNT; i++)
        tests[i] = (SimulatedTest){
            VERDICT_FAIL, format(test_arena(), "%*s%*s", 2 * i + 1, "x", 2 * (COUNT - i) - 1, "")};
    Spectrum *spectrum = clustered(&program, tests, COUNT);
    assert_int_equal(spectrum->clusters.count, MAX_CLUSTERS);
    assert_int_equal(array_last(&spectrum->clusters).tests.count, 3);
}

static void without_coverage_each_file_is_a_cluster(void **state) {
    (void)state;
    SimulatedTest tests[] = {{VERDICT_FAIL, "xx", "a"},
                             {VERDICT_FAIL, "xx", "b"},
                             {VERDICT_PASS, "xx", "c"},
                             {VERDICT_FAIL, "xx", "a"}};
    Spectrum *spectrum = simulated_spectrum(tests, COUNT_OF(tests));
    spectrum->needs_rebuilds = true;
    clusters_find(test_arena(), NULL, spectrum);
    static const size_t expected[] = {1, 2, 0, 1};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        assert_int_equal(spectrum->profiles[i].cluster, expected[i]);
}

// Faults in the first two functions; all tests run the third.
static const SimulatedTest two_faults[] = {
    {VERDICT_FAIL, "xx..x."}, {VERDICT_FAIL, "xx..x."}, {VERDICT_FAIL, "..x.x."},
    {VERDICT_PASS, "....x."}, {VERDICT_PASS, "....x."}, {VERDICT_PASS, "....xx"},
};

static size_t lead_for(const Spectrum *spectrum, size_t mark, size_t turn) {
    size_t cluster;
    return clusters_choose_lead(spectrum, MARKS(mark), turn, &cluster) ? cluster : SIZE_MAX;
}

static void clusters_take_turns_to_lead(void **state) {
    (void)state;
    Functions program = functions(3);
    Spectrum *spectrum = clustered(&program, two_faults, COUNT_OF(two_faults));
    assert_int_equal(lead_for(spectrum, 0, 0), 1);
    assert_int_equal(lead_for(spectrum, 2, 0), 2);
    assert_int_equal(lead_for(spectrum, 2, 1), SIZE_MAX);
    assert_int_equal(lead_for(spectrum, 5, 0), 0);
    assert_int_equal(lead_for(spectrum, 4, 0), 2);
    assert_int_equal(lead_for(spectrum, 4, 1), 1);
    spectrum->clusters.items[1].is_slow = true;
    assert_int_equal(lead_for(spectrum, 4, 0), 1);
    assert_int_equal(lead_for(spectrum, 2, 0), SIZE_MAX);
    assert_int_equal(lead_for(spectrum, 2, 1), 2);
}

// `verdicts` has a letter for each test after an edit at the mark: pass, fail or crash.
static ClusterRemainder remainder_after(Functions *made, const Spectrum *spectrum, size_t mark,
                                        const char *verdicts) {
    Judgement judgements[COUNT_OF(two_faults)];
    for (size_t i = 0; i < COUNT_OF(two_faults); i++)
        judgements[i] = verdicts[i] == 'p'
                            ? (Judgement){VERDICT_PASS}
                            : (Judgement){verdicts[i] == 'f' ? VERDICT_FAIL : VERDICT_CRASH, 1};
    Splice splice = {made->schema.sites.items[mark]->node->span};
    VersionStep step = {&made->unit->source, {&splice, 1}};
    return clusters_remainder(&(Program){.units = {&made->unit, 1}}, spectrum,
                              &(Version){{&step, 1}}, judgements);
}

static void what_a_partial_fix_leaves_may_have_another_cause(void **state) {
    (void)state;
    Functions program = functions(3);
    Spectrum *spectrum = clustered(&program, two_faults, COUNT_OF(two_faults));
    assert_int_equal(remainder_after(&program, spectrum, 1, "ppfppp"), REMAINDER_OTHER);
    assert_int_equal(remainder_after(&program, spectrum, 4, "ppfppp"), REMAINDER_OTHER);
    assert_int_equal(remainder_after(&program, spectrum, 1, "pffppp"), REMAINDER_RELATED);
    assert_int_equal(remainder_after(&program, spectrum, 4, "pfpppp"), REMAINDER_RELATED);
    assert_int_equal(remainder_after(&program, spectrum, 1, "ppcppp"), REMAINDER_RELATED);
    spectrum->profiles[2].cluster = 0;
    assert_int_equal(remainder_after(&program, spectrum, 1, "ppfppp"), REMAINDER_LOAD_TIME);
    spectrum->profiles[2].is_unsearched = true;
    assert_int_equal(remainder_after(&program, spectrum, 1, "ppfppp"), REMAINDER_MACHINE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suspicion_is_ochiai_without_flaky_tests),
        cmocka_unit_test(all_tests_reach_what_only_loading_runs),
        cmocka_unit_test(a_place_costs_by_its_most_suspicious_mark),
        cmocka_unit_test(what_was_just_changed_ranks_first),
        cmocka_unit_test(clusters_are_the_greedy_cover_by_function),
        cmocka_unit_test(the_last_cluster_takes_those_without_room),
        cmocka_unit_test(without_coverage_each_file_is_a_cluster),
        cmocka_unit_test(clusters_take_turns_to_lead),
        cmocka_unit_test(what_a_partial_fix_leaves_may_have_another_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
