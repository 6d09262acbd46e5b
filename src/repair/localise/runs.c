#include "repair/localise/runs.h"

#include "repair/tuning.h"
#include "run/results/transcript.h"

enum {
    MOST_RUNS = 4096,
    MOST_BITS = 64 << 20, // for what all the runs of a test reach
    OUTPUT_LIMIT = 4 << 20,
    MOST_OUTPUT = 32 << 20, // of all runs
    COUNTED_OUTPUT = 64 << 10,
};

// A mark that only the other runs reach has this share of the least suspicion of a suspect's.
static const float unsuspected_share = 0.5F;

Error *run_replay(Lane *lane, Arena *arena, Trial trial, const RunProfile *run, Outcome *outcome) {
    trial.replay = run_recipe_encode(arena, lane->box, run->recipe);
    trial.captures_errors = true;
    trial.logs_runs = false;
    return lane_run(lane, arena, &trial, false, outcome);
}

RunResult run_result_of(Arena *arena, const Outcome *outcome) {
    RunResult result = {outcome->ending, outcome->code,
                        str_hash(outcome->output, str_hash(outcome->errors, 0))};
    if (outcome->ending == ENDING_EXIT && outcome->code != 0)
        result.failures =
            transcript_read(arena, str_tail(outcome->output, COUNTED_OUTPUT)).failures +
            transcript_read(arena, outcome->errors).failures;
    return result;
}

bool run_results_equal(RunResult a, RunResult b) {
    return a.ending == b.ending && a.code == b.code && a.hash == b.hash;
}

typedef struct {
    const Spectrum *spectrum;
    Arena *kept, *scratch;
    size_t words; // of a set of marks
    RunLog log;
    Outcome *outcomes;    // by run
    RunProfile *profiles; // by run
    bool *is_faithful;    // by run
    bool is_complete;
} Measuring;

// Whether the run did alone what it did in the test. One that failed there may fail here for want
// of something, and then says another thing.
static bool is_faithful(const RunLog *log, const ProgramRun *run, const Outcome *outcome) {
    if (run->lacks_input || outcome->is_broken || outcome->ending > ENDING_SIGNAL)
        return false;
    Str complaint = str_before(outcome->errors, "\n");
    if (run->shows_errors && outcome->ending == ENDING_EXIT && outcome->code != 0 &&
        !str_contains(str_from(log->output, MIN(run->offset, log->output.size)), complaint))
        return false;
    return run->status == RUN_STATUS_UNKNOWN ||
           (outcome->ending == ENDING_EXIT && outcome->code == run->status);
}

static Error *replay_one(Measuring *measuring, Lane *lane, Trial trial, size_t index) {
    const ProgramRun *run = &measuring->log.runs.items[index];
    RunProfile *profile = &measuring->profiles[index];
    Outcome *outcome = &measuring->outcomes[index];
    profile->recipe = run->recipe;
    trial.output_limit = OUTPUT_LIMIT;
    // The test may have killed it, and alone it would never end.
    if (run->status == RUN_STATUS_UNKNOWN)
        trial.seconds = lane->target->runner->least_seconds * TIME_FACTOR;
    if (!run->lacks_input)
        TRY(run_replay(lane, measuring->scratch, trial, profile, outcome));
    uint64_t *reached = NEW_ARRAY(measuring->kept, uint64_t, measuring->words);
    spectrum_mark(measuring->spectrum, reached, outcome);
    profile->reached = reached;
    profile->result = run_result_of(measuring->scratch, outcome);
    measuring->is_faithful[index] = is_faithful(&measuring->log, run, outcome);
    return NULL;
}

// It gives up when a run costs the worker, since each that waits for the test would.
static Error *replay_all(Measuring *measuring, Lane *lane, const Trial *trial, bool *is_done) {
    size_t held = 0;
    *is_done = true;
    for (size_t i = 0; *is_done && i < measuring->log.runs.count; i++) {
        const Outcome *outcome = &measuring->outcomes[i];
        TRY(replay_one(measuring, lane, *trial, i));
        held += outcome->output.size + outcome->errors.size +
                outcome->covered_count * sizeof *outcome->covered;
        *is_done = lane->worker && held <= MOST_OUTPUT;
    }
    return NULL;
}

// A program that is linked statically, or started with no environment, is not logged. Its steps
// still count for the test.
static bool is_complete(const Measuring *measuring, const Outcome *test) {
    bool *is_reached = NEW_ARRAY(measuring->scratch, bool, measuring->spectrum->marks + 1);
    size_t marks = measuring->spectrum->marks;
    uint64_t steps = 0;
    for (size_t i = 0; i < measuring->log.runs.count; i++) {
        const Outcome *outcome = &measuring->outcomes[i];
        if (!measuring->is_faithful[i])
            return false;
        steps += outcome->steps;
        for (size_t at = 0; at < outcome->covered_count; at++)
            is_reached[MIN(outcome->covered[at], marks)] = true;
    }
    for (size_t at = 0; at < test->covered_count; at++)
        if (test->covered[at] < marks && !is_reached[test->covered[at]])
            return false;
    return steps >= test->steps;
}

// Suspects are of no use when one cannot be made again, or when none runs code that may be edited.
// Nor is a mere guess, when the failing run may be missing.
static void take_suspects(const Measuring *measuring) {
    const RunLog *log = &measuring->log;
    const RunSuspicion *suspicions = suspect_runs(measuring->scratch, log, measuring->outcomes);
    size_t covered = 0;
    bool is_credible = measuring->is_complete;
    for (size_t i = 0; i < log->runs.count; i++) {
        if (!suspicions[i].is_suspect)
            continue;
        if (!measuring->is_faithful[i])
            return;
        is_credible |= suspicion_is_evident(&suspicions[i]);
        covered += spectrum_mark(measuring->spectrum, NULL, &measuring->outcomes[i]);
    }
    for (size_t i = 0; covered && is_credible && i < log->runs.count; i++)
        measuring->profiles[i].suspicion = suspicions[i];
}

static const float *localise(const Measuring *measuring, size_t suspects) {
    size_t marks = measuring->spectrum->marks;
    size_t *counts[2] = {NEW_ARRAY(measuring->scratch, size_t, marks),
                         NEW_ARRAY(measuring->scratch, size_t, marks)};
    for (size_t i = 0; i < measuring->log.runs.count; i++) {
        const Outcome *outcome = &measuring->outcomes[i];
        for (size_t at = 0; at < outcome->covered_count; at++)
            if (outcome->covered[at] < marks)
                counts[measuring->profiles[i].suspicion.is_suspect][outcome->covered[at]]++;
    }
    float *suspicion = NEW_ARRAY(measuring->kept, float, marks);
    float highest = 0;
    float least = 1;
    for (size_t mark = 0; mark < marks; mark++) {
        suspicion[mark] = (float)ochiai(counts[true][mark], suspects, counts[false][mark]);
        highest = MAX(highest, suspicion[mark]);
        least = counts[true][mark] ? MIN(least, suspicion[mark]) : least;
    }
    for (size_t mark = 0; mark < marks; mark++)
        suspicion[mark] = MAX(suspicion[mark], least * unsuspected_share) / highest;
    return suspicion;
}

// A failing run may stop early, so its repair may take as long as the longest.
static void set_limits(const Measuring *measuring, const Runner *runner) {
    SpectrumLimits longest = {0};
    for (size_t i = 0; i < measuring->log.runs.count; i++) {
        const Outcome *outcome = &measuring->outcomes[i];
        if (outcome->ending <= ENDING_SIGNAL)
            longest = (SpectrumLimits){MAX(longest.steps, outcome->steps),
                                       MAX(longest.seconds, outcome->seconds)};
    }
    for (size_t i = 0; i < measuring->log.runs.count; i++) {
        RunProfile *profile = &measuring->profiles[i];
        const Outcome *own = &measuring->outcomes[i];
        SpectrumLimits used =
            outcome_succeeded(own) ? (SpectrumLimits){own->steps, own->seconds} : longest;
        profile->limits =
            (SpectrumLimits){runner->least_steps + used.steps * STEP_FACTOR,
                             runner->least_seconds + used.seconds * TIME_FACTOR, OUTPUT_LIMIT};
    }
}

static int by_steps(const void *a, const void *b) {
    const RunProfile *left = a;
    const RunProfile *right = b;
    return left->limits.steps != right->limits.steps
               ? ORDER(left->limits.steps, right->limits.steps)
               : ORDER(left->result.hash, right->result.hash);
}

static RunProfiles *gather(const Measuring *measuring) {
    Arena *kept = measuring->kept;
    RunProfiles *all = NEW(kept, RunProfiles);
    Map environments = {0};
    for (size_t i = 0; i < measuring->log.runs.count; i++) {
        RunProfile profile = measuring->profiles[i];
        Str *environment = &profile.recipe.environment;
        if (!measuring->is_faithful[i] || measuring->outcomes[i].covered_count == 0)
            continue;
        if (!map_get(&environments, *environment))
            map_put(measuring->scratch, &environments, *environment,
                    str_copy(kept, *environment).data);
        environment->data = map_get(&environments, *environment);
        profile.recipe.entries = str_copy(kept, profile.recipe.entries);
        if (profile.suspicion.is_suspect) {
            array_push(kept, &all->suspects, profile);
            all->steps += measuring->outcomes[i].steps;
            all->is_evident |= suspicion_is_evident(&profile.suspicion);
        } else {
            array_push(kept, &all->others, profile);
        }
    }
    array_sort(&all->suspects, by_steps);
    array_sort(&all->others, by_steps);
    all->is_complete = measuring->is_complete;
    all->suspicion = all->suspects.count ? localise(measuring, all->suspects.count) : NULL;
    return all;
}

Error *runs_measure(const Spectrum *spectrum, Lane *lane, const Trial *trial, const Outcome *test,
                    Arena *kept, Arena *scratch, const RunProfiles **profiles) {
    *profiles = NULL;
    RunLog log = run_log_read(scratch, lane->box);
    size_t count = log.runs.count;
    if (count == 0 || count > MOST_RUNS || count * spectrum->marks > MOST_BITS ||
        !run_log_is_contained(scratch, &log, lane->box, lane->target->config->permits.writes))
        return NULL;
    Measuring measuring = {spectrum,
                           kept,
                           scratch,
                           spectrum->marks / 64 + 1,
                           log,
                           NEW_ARRAY(scratch, Outcome, count),
                           NEW_ARRAY(scratch, RunProfile, count),
                           NEW_ARRAY(scratch, bool, count)};
    bool is_done = false;
    TRY(replay_all(&measuring, lane, trial, &is_done));
    if (!is_done)
        return NULL;
    measuring.is_complete = is_complete(&measuring, test);
    take_suspects(&measuring);
    set_limits(&measuring, lane->target->runner);
    RunProfiles *gathered = gather(&measuring);
    gathered->test_steps = test->steps;
    *profiles = gathered;
    return NULL;
}

SuspectsKind spectrum_suspects(const Spectrum *spectrum) {
    size_t evident = 0;
    array_each (probe, &spectrum->failing) {
        const RunProfiles *runs = spectrum->profiles[*probe].runs;
        if (runs && runs->suspects.count && !runs->is_evident)
            return SUSPECTS_GUESSED;
        evident += runs && runs->is_evident;
    }
    return evident && evident == spectrum->failing.count ? SUSPECTS_EVIDENT : SUSPECTS_NONE;
}
