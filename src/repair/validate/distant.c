#include "repair/validate/distant.h"

#include "repair/validate/executor.h"

// All are estimates from the first run. A patch that holds is delayed by as much.
static const double least_seconds = 0.4, doubted_share = 0.5, seconds_per_trial = 0.0003;
static const double longest_share = 0.1; // of that time, for one test

static bool is_distant(const BatchContext *batch, size_t probe) {
    const SpectrumProfile *profile = &batch->spectrum->profiles[probe];
    return profile->is_ignored && profile->judgement.verdict == VERDICT_PASS &&
           profile->limits.steps && session_verdict(batch->session, probe) == VERDICT_PASS &&
           !suite_oracle(session_suite(batch->session), probe);
}

static Indexes choose_tests(const BatchContext *batch, Arena *arena, bool is_doubted) {
    const Session *session = batch->session;
    size_t count = batch->spectrum->probes;
    double suite_seconds = 0;
    Map files = {0};
    for (size_t probe = 0; probe < count; probe++) {
        const char *file = session_probe(session, probe)->file;
        suite_seconds += session_outcome(session, probe)->seconds;
        if (file && !batch->spectrum->profiles[probe].is_ignored)
            map_add(arena, &files, str_of(file));
    }
    double allowed = MAX(least_seconds, is_doubted ? suite_seconds * doubted_share : 0);
    double left = allowed;
    Indexes tests = {0};
    for (size_t turn = 2, lead = batch->failing.items[0]; turn < 2 * count; turn++) {
        size_t probe = turn % 2 ? lead + turn / 2 : lead - turn / 2; // wraps beyond the first
        if (probe >= count || !is_distant(batch, probe))
            continue;
        const char *file = session_probe(session, probe)->file;
        double own = session_outcome(session, probe)->seconds + seconds_per_trial;
        double loading =
            file && !map_get(&files, str_of(file)) ? session_runner(session)->seconds_per_file : 0;
        if (own > allowed * longest_share || own + loading > left)
            continue;
        left -= own + loading;
        if (file)
            map_add(arena, &files, str_of(file));
        array_push(arena, &tests, probe);
    }
    return tests;
}

static Error *run_test(Decider *decider, const Candidate *candidate, size_t probe, bool *passes) {
    Outcome outcome;
    TRY(executor_run(decider, candidate, probe, &outcome));
    *passes = outcome_succeeded(&outcome) && !outcome.is_broken;
    return NULL;
}

// The test has never run in a worker, where it may fail anyway, or on every other run.
static Error *try_test(Decider *decider, const Candidate *candidate, size_t probe, bool *is_killer,
                       bool *is_unfit) {
    bool passes;
    TRY(run_test(decider, candidate, probe, &passes));
    if (passes)
        return NULL;
    TRY(run_test(decider, &(Candidate){&(Edit){0}}, probe, &passes));
    *is_unfit = !passes;
    if (passes)
        TRY(run_test(decider, candidate, probe, &passes));
    *is_killer = !*is_unfit && !passes;
    return NULL;
}

// A test that is unfit for a worker may have taken long to show it, and others may be like it.
static Error *try_tests(Decider *decider, const Candidate *candidate, Indexes tests,
                        size_t *killer) {
    bool is_killer = false;
    bool is_unfit = false;
    bool has_leaked = false;
    for (size_t i = 0; i < tests.count && !is_killer && !is_unfit; i++) {
        TRY(try_test(decider, candidate, tests.items[i], &is_killer, &is_unfit));
        *killer = is_killer ? tests.items[i] : SIZE_MAX;
    }
    if (tests.count)
        TRY(executor_check_leak(decider, &has_leaked));
    if (has_leaked) {
        lane_end_workers(decider->lane);
        *killer = SIZE_MAX;
    }
    return NULL;
}

Error *distant_find_killer(Decider *decider, const Candidate *candidate, bool is_doubted,
                           size_t *killer) {
    const BatchContext *batch = decider->batch;
    *killer = SIZE_MAX;
    // A switched build in the tree holds only the test programs that filter.
    if (candidate->tier != TIER_SWITCH || batch->is_fresh || batch->is_fresh_for_globals ||
        session_runner(batch->session)->builds_in_tree)
        return NULL;
    Arena *arena = arena_new();
    Error *error = try_tests(decider, candidate, choose_tests(batch, arena, is_doubted), killer);
    arena_free(arena);
    return error;
}
