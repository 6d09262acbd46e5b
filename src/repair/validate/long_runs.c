#include "repair/validate/long_runs.h"

enum { LONG_STEP_FACTOR = 256, LONG_TIME_FACTOR = 16, MOST_STEPS = 1 << 26 };
// Of what the unedited test reaches, a loop that hangs leaves out more than the rest.
static const double repeated_share = 0.9;

// `late` covers what the trial reached in its last steps. That is code beyond a crash, or else
// nearly all that the test ran before, as when it goes on to further inputs.
static bool is_making_way(const Spectrum *spectrum, Arena *arena, size_t probe,
                          const Outcome *late) {
    const SpectrumProfile *profile = &spectrum->profiles[probe];
    uint64_t *reached = NEW_ARRAY(arena, uint64_t, spectrum->marks / 64 + 1);
    size_t all = spectrum_mark(spectrum, reached, late);
    size_t known = 0;
    for (size_t word = 0; word * 64 < spectrum->marks; word++)
        known += (size_t)__builtin_popcountll(reached[word] & profile->reached[word]);
    return known && ((profile->judgement.verdict == VERDICT_CRASH && all > known) ||
                     (double)known >= repeated_share * (double)profile->covered);
}

static Error *run_again(Decider *decider, const Trial *trial, Outcome *outcome) {
    decider->extra_runs++;
    return lane_run(decider->lane, decider->scratch, trial, false, outcome);
}

// Only in compiled tests are steps so cheap that each hang can be looked at a second time.
Error *long_run_finish(Decider *decider, Trial trial, size_t probe, Outcome *outcome) {
    const BatchContext *batch = decider->batch;
    const Runner *runner = session_runner(batch->session);
    Verdict before = batch->spectrum->profiles[probe].judgement.verdict;
    if (!runner->runs_tests || !runner->is_incremental ||
        (before != VERDICT_FAIL && before != VERDICT_CRASH))
        return NULL;
    trial.output_limit = suite_output_limit(session_suite(batch->session), probe);
    if (outcome->ending == ENDING_OVERFLOW)
        TRY(run_again(decider, &trial, outcome));
    if (outcome->ending != ENDING_TIMEOUT || outcome->steps <= trial.step_limit ||
        trial.step_limit >= MOST_STEPS / 2)
        return NULL;
    Trial watched = trial;
    watched.covers = watched.covers_late = true;
    Outcome late;
    TRY(run_again(decider, &watched, &late));
    if (!is_making_way(batch->spectrum, decider->scratch, probe, &late))
        return NULL;
    trial.step_limit = MIN(trial.step_limit * LONG_STEP_FACTOR, (uint64_t)MOST_STEPS);
    trial.seconds *= LONG_TIME_FACTOR;
    return run_again(decider, &trial, outcome);
}
