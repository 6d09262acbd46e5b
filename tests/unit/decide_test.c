// Deciding a candidate with few runs, against running it on every probe.
#include "support/expect.h"
#include "support/simulation.h"

#include <string.h>

enum { MOST_PROBES = 10 };

// What the candidate does, and the probes on which it has run.
static struct {
    Judgement judgements[MOST_PROBES];
    bool is_unready;
    char runs[2 * MOST_PROBES + 1]; // a digit for each
} script;

static Error *prepare_scripted(Decider *decider, const Candidate *candidate, Indexes leads,
                               bool *is_ready) {
    (void)decider, (void)candidate, (void)leads;
    *is_ready = !script.is_unready;
    return NULL;
}

static Error *run_scripted(Decider *decider, const Candidate *candidate, size_t probe,
                           Judgement *judgement, SiteRecord *record) {
    (void)decider, (void)candidate, (void)record;
    script.runs[strlen(script.runs)] = (char)('0' + probe);
    *judgement = script.judgements[probe];
    return NULL;
}

static const CandidateExecutor scripted = {prepare_scripted, run_scripted};

// A letter for each probe: pass, fail as before, fail but closer, or broken harness.
static void write_script(const char *letters) {
    memset(&script, 0, sizeof script);
    for (size_t i = 0; letters[i]; i++)
        script.judgements[i] = letters[i] == 'p' ? (Judgement){VERDICT_PASS}
                               : letters[i] == 'b'
                                   ? (Judgement){VERDICT_BROKEN, 1}
                                   : (Judgement){VERDICT_FAIL, letters[i] == 'c' ? 0.1F : 1};
}

static Spectrum *summarised(const SimulatedTest *tests, size_t count) {
    Spectrum *spectrum = simulated_spectrum(tests, count);
    spectrum_summarise(test_arena(), spectrum);
    return spectrum;
}

// Decides the scripted candidate, which edits mark 0.
static CandidateFitness assess(const Spectrum *spectrum, CandidateTier tier, bool is_deep) {
    Decider decider = simulated_decider(spectrum, &scripted);
    BatchContext batch = *decider.batch;
    batch.is_deep = is_deep;
    decider.batch = &batch;
    Candidate candidate = {
        .tier = tier, .marks = {(size_t[]){0}, 1}, .cluster = spectrum->clusters.count > 0};
    assert_ok(decide(&decider, &candidate, true));
    assert_int_equal(decider.candidates, candidate.fitness.status > CANDIDATE_INVALID);
    return candidate.fitness;
}

static const SimulatedTest usual[] = {
    {VERDICT_FAIL, "x"}, {VERDICT_FAIL, "x"}, {VERDICT_PASS, "x"},
    {VERDICT_PASS, "."}, {VERDICT_PASS, "x"},
};

static void each_way_to_a_verdict_takes_the_fewest_runs(void **state) {
    (void)state;
    static const struct {
        const char *script, *runs;
        CandidateStatus status;
        bool is_deep;
    } rows[] = {
        {"ppppp", "0241", CANDIDATE_PASSES},       {"fpppp", "0", CANDIDATE_NO_BETTER},
        {"fpppp", "0124", CANDIDATE_BETTER, true}, {"ppfpp", "02", CANDIDATE_NO_BETTER},
        {"pfppp", "0241", CANDIDATE_BETTER},       {"ccppp", "0124", CANDIDATE_BETTER},
        {"ccppf", "0124", CANDIDATE_NO_BETTER},    {"bpppp", "0", CANDIDATE_UNDECIDED},
        {"pbppp", "0241", CANDIDATE_UNDECIDED},    {"ppbpp", "02", CANDIDATE_UNDECIDED},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_script(rows[i].script);
        CandidateFitness fitness =
            assess(summarised(usual, COUNT_OF(usual)), TIER_SWITCH, rows[i].is_deep);
        assert_string_equal(script.runs, rows[i].runs);
        assert_int_equal(fitness.status, rows[i].status);
    }
}

static void a_probe_that_turned_out_flaky_is_not_run(void **state) {
    (void)state;
    Spectrum *spectrum = summarised(usual, COUNT_OF(usual));
    spectrum->baseline->judgements[2].verdict = VERDICT_FLAKY;
    write_script("ppfpp");
    assert_int_equal(assess(spectrum, TIER_SWITCH, false).status, CANDIDATE_PASSES);
    assert_string_equal(script.runs, "041");
}

static void a_candidate_that_cannot_be_prepared_is_not_run(void **state) {
    (void)state;
    Spectrum *spectrum = summarised(usual, COUNT_OF(usual));
    write_script("ppppp");
    script.is_unready = true;
    assert_int_equal(assess(spectrum, TIER_REBUILD, false).status, CANDIDATE_INVALID);
    assert_int_equal(assess(spectrum, TIER_RELOAD, false).status, CANDIDATE_NO_BETTER);
    assert_string_equal(script.runs, "");
}

static void only_a_reload_reaches_code_that_runs_while_loading(void **state) {
    (void)state;
    Spectrum *spectrum = summarised((SimulatedTest[]){{VERDICT_FAIL, "."}, {VERDICT_PASS, "."}}, 2);
    spectrum->loaded[0] = 1;
    write_script("pp");
    assert_int_equal(assess(spectrum, TIER_SWITCH, false).status, CANDIDATE_UNDECIDED);
    assert_int_equal(assess(spectrum, TIER_RELOAD, false).status, CANDIDATE_PASSES);
    assert_string_equal(script.runs, "01");
}

static CandidateFitness assess_with_second_cluster_in(const char *file) {
    Spectrum *spectrum = simulated_spectrum(
        (SimulatedTest[]){{VERDICT_FAIL, "x", "a"}, {VERDICT_FAIL, "x", file}}, 2);
    for (size_t i = 0; i < 2; i++) {
        array_push(test_arena(), &spectrum->clusters, (Cluster){0});
        spectrum->profiles[i].cluster = i + 1;
    }
    spectrum_summarise(test_arena(), spectrum);
    write_script("fp");
    return assess(spectrum, TIER_SWITCH, false);
}

static void a_cluster_in_another_file_leads_too(void **state) {
    (void)state;
    assert_int_equal(assess_with_second_cluster_in("a").status, CANDIDATE_NO_BETTER);
    CandidateFitness fitness = assess_with_second_cluster_in("b");
    assert_int_equal(fitness.status, CANDIDATE_BETTER);
    assert_true(fitness.mends_cluster);
}

static void check_against_all_probes(const SimulatedTest *tests, size_t count,
                                     CandidateFitness fitness) {
    size_t failing = 0;
    bool breaks = false;
    for (size_t i = 0; i < count; i++) {
        bool is_reached = tests[i].reaches[0] == 'x';
        bool fails = (is_reached ? script.judgements[i].verdict : tests[i].verdict) != VERDICT_PASS;
        failing += fails;
        breaks |= fails && tests[i].verdict == VERDICT_PASS;
        const char *run = strchr(script.runs, '0' + (int)i);
        assert_true(!run || (is_reached && run == strrchr(script.runs, '0' + (int)i)));
    }
    assert_int_equal(fitness.status == CANDIDATE_PASSES, failing == 0);
    if (fitness.status == CANDIDATE_BETTER) {
        assert_false(breaks);
        assert_int_equal(fitness.failing, failing);
    }
    if (fitness.killer != SIZE_MAX) {
        assert_int_equal(fitness.status, CANDIDATE_NO_BETTER);
        assert_int_equal(tests[fitness.killer].verdict, VERDICT_PASS);
        assert_int_equal(script.judgements[fitness.killer].verdict, VERDICT_FAIL);
    }
}

static void a_verdict_agrees_with_running_every_probe(void **state) {
    (void)state;
    size_t seen[CANDIDATE_PASSES + 1] = {0};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        Random random = {seed};
        size_t count = 1 + random_below(&random, MOST_PROBES);
        SimulatedTest *tests = simulated_tests(&random, count, 1);
        char letters[MOST_PROBES + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            letters[i] = "pppppfc"[random_below(&random, 7)];
            tests[i].reaches = random_below(&random, 5) ? "x" : ".";
        }
        write_script(letters);
        CandidateFitness fitness =
            assess(summarised(tests, count), (CandidateTier)(seed % 3), seed % 2);
        check_against_all_probes(tests, count, fitness);
        seen[fitness.status]++;
    }
    for (size_t status = CANDIDATE_NO_BETTER; status <= CANDIDATE_PASSES; status++)
        assert_true(seen[status] > 100);
}

// A program whose condition should have been `intended`.
static struct {
    SimulatedHole hole;
    const Node *intended;
    SimulatedInput inputs[MOST_PROBES];
} program;

static Judgement judge(const Node *formula, size_t probe, SiteRecord *record) {
    SimulatedRun run = simulated_run(&program.hole, formula, program.inputs[probe]);
    *record = run.record;
    return simulated_judgement(
        run, simulated_run(&program.hole, program.intended, program.inputs[probe]));
}

static Error *run_program(Decider *decider, const Candidate *candidate, size_t probe,
                          Judgement *judgement, SiteRecord *record) {
    decider->lane->executions++;
    *judgement = judge(candidate->switches.items[0].formula, probe, record);
    return NULL;
}

static const CandidateExecutor simulated = {.run = run_program};

static Spectrum *spectrum_of_program(Random *random) {
    SimulatedTest tests[MOST_PROBES];
    program.intended = simulated_comparison(&program.hole, random);
    for (size_t i = 0; i < MOST_PROBES; i++) {
        program.inputs[i] = simulated_input(random, 2);
        tests[i] =
            (SimulatedTest){judge(program.hole.site->node, i, &(SiteRecord){0}).verdict, "x"};
    }
    return summarised(tests, MOST_PROBES);
}

static CandidateFitness assess_formula(Decider *decider, const Node *formula, bool may_run) {
    PlanSwitch item = program.hole.candidate.switches.items[0];
    item.formula = formula;
    Candidate candidate = {.switches = {&item, 1}};
    assert_ok(decide(decider, &candidate, may_run));
    return candidate.fitness;
}

static void sharing_saves_runs_and_changes_no_fitness(void **state) {
    (void)state;
    program.hole = simulated_hole(true);
    uint64_t runs[2] = {0};
    for (uint64_t seed = 0; seed < 20; seed++) {
        Random random = {seed};
        Spectrum *spectrum = spectrum_of_program(&random);
        Decider sharing = simulated_decider(spectrum, &simulated);
        Decider alone = simulated_decider(spectrum, &simulated);
        BatchContext batch = *alone.batch;
        batch.shares = false;
        alone.batch = &batch;
        for (size_t i = 0; i < 60; i++) {
            const Node *formula = simulated_comparison(&program.hole, &random);
            CandidateFitness shared = assess_formula(&sharing, formula, true);
            CandidateFitness run = assess_formula(&alone, formula, true);
            assert_int_equal(shared.status, run.status);
            assert_int_equal(shared.killer, run.killer);
            assert_int_equal(shared.remaining, run.remaining);
            assert_int_equal(shared.behaviour, run.behaviour);
        }
        runs[0] += sharing.lane->executions;
        runs[1] += alone.lane->executions;
        simulated_decider_close(&sharing);
        simulated_decider_close(&alone);
    }
    assert_true(runs[0] * 4 < runs[1]);
}

static void without_leave_to_run_only_records_decide(void **state) {
    (void)state;
    program.hole = simulated_hole(true);
    Spectrum *spectrum = spectrum_of_program(&(Random){1});
    assert_true(spectrum->failing.count > 0);
    Decider decider = simulated_decider(spectrum, &simulated);
    const Node *own = program.hole.site->node;
    assert_int_equal(assess_formula(&decider, own, false).status, CANDIDATE_UNDECIDED);
    assert_int_equal(decider.lane->executions, 0);
    assess_formula(&decider, own, true);
    assert_int_equal(assess_formula(&decider, own, false).status, CANDIDATE_NO_BETTER);
    assert_int_equal(decider.lane->executions, 1);
    simulated_decider_close(&decider);
}

static void getting_further_beats_costing_less(void **state) {
    (void)state;
    Candidate best_first[] = {
        {.cost = 9, .serial = 1, .fitness = {CANDIDATE_PASSES}},
        {.cost = 9, .serial = 2, .fitness = {CANDIDATE_PASSES}},
        {.cost = 8, .fitness = {CANDIDATE_PASSES, .drift = 1}},
        {.cost = 3, .fitness = {CANDIDATE_BETTER, .failing = 1}},
        {.cost = 1, .fitness = {CANDIDATE_BETTER, .failing = 2}},
        {.cost = 9, .fitness = {CANDIDATE_BETTER, .failing = 1}},
        {.cost = 1, .fitness = {CANDIDATE_NO_BETTER}},
    };
    for (size_t a = 0; a < COUNT_OF(best_first); a++)
        for (size_t b = 0; b < COUNT_OF(best_first); b++)
            assert_int_equal(candidate_beats(&best_first[a], &best_first[b]), a < b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_a_verdict_takes_the_fewest_runs),
        cmocka_unit_test(a_probe_that_turned_out_flaky_is_not_run),
        cmocka_unit_test(a_candidate_that_cannot_be_prepared_is_not_run),
        cmocka_unit_test(only_a_reload_reaches_code_that_runs_while_loading),
        cmocka_unit_test(a_cluster_in_another_file_leads_too),
        cmocka_unit_test(a_verdict_agrees_with_running_every_probe),
        cmocka_unit_test(sharing_saves_runs_and_changes_no_fitness),
        cmocka_unit_test(without_leave_to_run_only_records_decide),
        cmocka_unit_test(getting_further_beats_costing_less),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
