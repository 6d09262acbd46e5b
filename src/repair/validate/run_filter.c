#include "repair/validate/run_filter.h"

#include "repair/localise/runs.h"
#include "run/site_record.h"

enum {
    MOST_SUSPECTS = 12, // of those that reach a candidate, for it to seem to mend one
    LEADS = 2,          // of those, when they are known to be wrong
    MOST_OTHERS = 24,   // that it then meets
    MANY_CHANGED = 4,   // of those, when that is also most of them
};

typedef enum {
    FILTER_UNDECIDED,
    FILTER_REJECTS,
    FILTER_ABSTAINS,
} FilterVerdict;

typedef struct {
    Decider *decider;
    const Candidate *candidate;
    const RunProfiles *runs;
    Trial trial;
    SiteRecord *record;
    Buffer *values; // of the record
    FilterVerdict verdict;
} Filter;

static bool reaches(const Filter *filter, const uint64_t *bits) {
    return filter->candidate->marks.count == 0 || marks_meet(bits, filter->candidate->marks);
}

static Error *replay(const Filter *filter, const RunProfile *run, Trial trial, Outcome *outcome) {
    bool is_patient = filter->decider->batch->is_deep;
    trial.step_limit = is_patient ? trial.step_limit : run->limits.steps;
    trial.seconds = is_patient ? trial.seconds : run->limits.seconds;
    trial.output_limit = run->limits.output;
    return run_replay(filter->decider->lane, filter->decider->scratch, trial, run, outcome);
}

// A run may print the time, or need a file that only the lane which logged it has. So a change
// counts only once the unedited run has given the known result on this lane.
static Error *check_unedited(Filter *filter, const RunProfile *run) {
    Decider *decider = filter->decider;
    const RunProfile **steady =
        &decider->steady_runs[(uintptr_t)run / sizeof *run % COUNT_OF(decider->steady_runs)];
    if (*steady == run)
        return NULL;
    Trial unedited = filter->trial;
    unedited.settings.count = 0;
    unedited.records = false;
    Outcome outcome;
    TRY(replay(filter, run, unedited, &outcome));
    if (run_results_equal(run_result_of(decider->scratch, &outcome), run->result))
        *steady = run;
    else
        filter->verdict = FILTER_ABSTAINS;
    return NULL;
}

typedef struct {
    Outcome outcome;
    RunResult result;
    bool is_changed;
    bool is_ruined; // it has come to crash or hang
} Effect;

static Error *try_run(Filter *filter, const RunProfile *run, Effect *effect) {
    Outcome *outcome = &effect->outcome;
    TRY(replay(filter, run, filter->trial, outcome));
    site_record_append(filter->values, filter->record, &outcome->record);
    effect->result = run_result_of(filter->decider->scratch, outcome);
    effect->is_changed = !run_results_equal(effect->result, run->result);
    effect->is_ruined = outcome->ending != ENDING_EXIT && run->result.ending == ENDING_EXIT;
    if (outcome->is_broken)
        filter->verdict = FILTER_ABSTAINS;
    return effect->is_changed ? check_unedited(filter, run) : NULL;
}

static void conclude(Filter *filter, FilterVerdict verdict) {
    filter->verdict = filter->verdict ? filter->verdict : verdict;
}

// A test whose runs all do what they did must fail again.
static Error *find_change(Filter *filter) {
    const RunProfiles *runs = filter->runs;
    size_t suspects = runs->suspects.count;
    // Where some are not known, only a crash or a hang rejects, which the first runs mostly show.
    size_t count = MIN(suspects + runs->others.count, runs->is_complete ? SIZE_MAX : LEADS);
    for (size_t i = 0; !filter->verdict && i < count; i++) {
        const RunProfile *run =
            i < suspects ? &runs->suspects.items[i] : &runs->others.items[i - suspects];
        Effect effect = {0};
        if (reaches(filter, run->reached))
            TRY(try_run(filter, run, &effect));
        if (effect.is_changed)
            conclude(filter, effect.is_ruined ? FILTER_REJECTS : FILTER_ABSTAINS);
    }
    conclude(filter, runs->is_complete ? FILTER_REJECTS : FILTER_ABSTAINS);
    return NULL;
}

static bool seems_mended(const RunProfile *run, const Effect *effect) {
    const RunResult *before = &run->result;
    const RunResult *after = &effect->result;
    if (!effect->is_changed || after->ending != ENDING_EXIT)
        return false;
    // A status may count failures.
    if (run->suspicion.must_succeed && before->ending == ENDING_EXIT)
        return (run->suspicion.wants_zero ? after->code < before->code
                                          : after->code != before->code) ||
               after->failures < before->failures;
    return suspicion_allows(&run->suspicion, &effect->outcome);
}

typedef Array(const RunProfile *) RunList;

static RunList reaching_of(const Filter *filter, const RunProfile *runs, size_t count) {
    RunList reaching = {0};
    for (size_t i = 0; i < count; i++)
        if (reaches(filter, runs[i].reached))
            array_push(filter->decider->scratch, &reaching, &runs[i]);
    return reaching;
}

// Of the suspects that are known to be wrong, a whole fix mends all. Those at the two ends are the
// least alike, so a partial fix most likely mends one of them. Any of the rest may be the wrong
// one.
static Error *try_suspects(Filter *filter) {
    RunList reaching =
        reaching_of(filter, filter->runs->suspects.items, filter->runs->suspects.count);
    size_t known = 0;
    for (size_t i = 0; !filter->verdict && i < MIN(reaching.count, MOST_SUSPECTS); i++) {
        const RunProfile *run = reaching.items[i % 2 ? reaching.count - 1 - i / 2 : i / 2];
        Effect effect;
        if (suspicion_is_evident(&run->suspicion) && known++ >= LEADS)
            continue;
        TRY(try_run(filter, run, &effect));
        if (seems_mended(run, &effect))
            return NULL;
        if (effect.is_ruined)
            break;
    }
    conclude(filter, FILTER_REJECTS);
    return NULL;
}

// A test may look at only a part of a run's output, so a few changes are let through.
static Error *try_others(Filter *filter) {
    RunList reaching = reaching_of(filter, filter->runs->others.items, filter->runs->others.count);
    size_t count = MIN(reaching.count, MOST_OTHERS);
    size_t changed = 0;
    for (size_t i = 0; !filter->verdict && i < count; i++) {
        const RunProfile *run = reaching.items[i * reaching.count / count];
        Effect effect;
        TRY(try_run(filter, run, &effect));
        changed += effect.is_changed;
        if (effect.is_ruined || (run->result.code == 0 && effect.result.code != 0) ||
            (changed >= MANY_CHANGED && 2 * changed > i + 1))
            conclude(filter, FILTER_REJECTS);
    }
    return NULL;
}

Error *run_filter_rejects(Decider *decider, const Candidate *candidate, size_t probe,
                          const Trial *trial, Buffer *values, SiteRecord *record,
                          bool *is_rejected) {
    const RunProfiles *runs = decider->batch->spectrum->profiles[probe].runs;
    Filter filter = {decider, candidate, runs, *trial, record, values};
    const BatchContext *batch = decider->batch;
    if (batch->is_deep || runs->suspects.count == 0 ||
        (batch->is_later_turn && !runs->is_evident)) {
        TRY(find_change(&filter));
    } else {
        TRY(try_suspects(&filter));
        TRY(try_others(&filter));
    }
    *is_rejected = filter.verdict == FILTER_REJECTS;
    return NULL;
}
