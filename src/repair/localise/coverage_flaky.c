// Probes whose verdict cannot be taken as it is: flaky, order-dependent or leaking.
#include "repair/localise/coverage_private.h"

#include "repair/tuning.h"

static void set_aside(const CoverageRun *run, size_t probe) {
    session_set_aside(run->session, probe);
    run->spectrum->profiles[probe].is_ignored = true;
}

// A probe that is unsteady in a warm worker runs again with fresh starts. If it is steady then, the
// program keeps state between runs, and all trials need fresh starts. If not, the probe is flaky.
Error *coverage_explain_variation(CoverageRun *run, Arena *arena) {
    Spectrum *spectrum = run->spectrum;
    Indexes unsteady = {0};
    array_each (probe, &run->probes)
        if (run->measures[*probe].path_varies || run->measures[*probe].verdict_varies)
            array_push(arena, &unsteady, *probe);
    if (unsteady.count == 0)
        return NULL;
    session_rest(run->session);
    spectrum->leaks = true;
    TRY(coverage_measure(run, arena, unsteady));
    Indexes steady = {0};
    size_t flaky = 0;
    array_each (probe, &unsteady) {
        SpectrumProfile *profile = &spectrum->profiles[*probe];
        if (run->measures[*probe].verdict_varies) {
            set_aside(run, *probe);
            profile->dependence = DEPENDENCE_NONE;
            flaky++;
        } else if (!profile->dependence) {
            profile->dependence = DEPENDENCE_LEAKS;
        }
    }
    spectrum->leaks = flaky < unsteady.count;
    array_each (probe, &run->probes)
        if (!spectrum->profiles[*probe].is_ignored)
            array_push(arena, &steady, *probe);
    return spectrum->leaks ? coverage_measure(run, arena, steady) : NULL;
}

// The tests that failed in the first run and pass here, or the reverse.
static Indexes disagreeing(const CoverageRun *run, Arena *arena, bool was_failing) {
    Indexes tests = {0};
    array_each (probe, &run->probes) {
        const SpectrumProfile *profile = &run->spectrum->profiles[*probe];
        if (!profile->is_ignored && !suite_oracle(session_suite(run->session), *probe) &&
            session_was_failing(run->session, *probe) == was_failing &&
            (profile->judgement.verdict == VERDICT_PASS) == was_failing)
            array_push(arena, &tests, *probe);
    }
    return tests;
}

static Error *retry_vanished_failures(CoverageRun *run, Arena *arena) {
    const Session *session = run->session;
    Indexes vanished = disagreeing(run, arena, true);
    Examination again;
    if (vanished.count == 0)
        return NULL;
    TRY(session_examine(session, session_lane(session, 0), arena, (Sources){0}, vanished, false,
                        &again));
    array_each (probe, &vanished) {
        if (again.judgements[*probe].verdict == VERDICT_PASS) {
            set_aside(run, *probe);
            run->spectrum->profiles[*probe].dependence = DEPENDENCE_PASSES_ALONE;
        }
    }
    return NULL;
}

// A lane that has rested keeps neither the memory nor the files of other tests.
static Error *retry_new_failures(CoverageRun *run, Arena *arena) {
    const Session *session = run->session;
    Indexes failing = disagreeing(run, arena, false);
    if (failing.count == 0 || run->request.is_awaited)
        return NULL;
    lane_end_workers(session_lane(session, 0));
    for (size_t i = 0; i < MIN(failing.count, RETRIED_FAILURES); i++) {
        size_t probe = failing.items[i];
        Outcome outcome;
        TRY(coverage_run_probe(run, session_lane(session, 0), arena, probe, false, &outcome));
        run->spectrum->profiles[probe].dependence =
            suite_judge(session_suite(session), arena, probe, &outcome).verdict == VERDICT_PASS
                ? DEPENDENCE_FAILS_LATER
                : DEPENDENCE_FAILS_IN_WORKER;
    }
    return NULL;
}

Error *coverage_explain_disagreement(CoverageRun *run, Arena *arena) {
    TRY(retry_new_failures(run, arena));
    return retry_vanished_failures(run, arena);
}
