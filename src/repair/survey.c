#include "repair/survey_private.h"

#include "oracle/attempt.h"
#include "repair/clusters.h"
#include "repair/tuning.h"

#include <math.h>
#include <signal.h>

Limits survey_generous_limits(const Survey *survey, size_t probe) {
    const Session *session = survey->session;
    const Runner *runner = session_runner(session);
    double seconds = session_outcome(session, probe)->seconds;
    Limits limits = {runner->least_steps * COVERAGE_STEP_FACTOR,
                     runner->least_seconds * TIME_FACTOR,
                     suite_output_limit(session_suite(session), probe)};
    if (session_verdict(session, probe) != VERDICT_TIMEOUT) {
        limits.steps += (uint64_t)(seconds * MOST_STEPS_PER_SECOND);
        limits.seconds = PATIENT_SECONDS + seconds * TIME_FACTOR;
    }
    if (survey->request.parent)
        limits.steps = survey->request.parent->profiles[probe].limits.steps * DEEP_FACTOR;
    return limits;
}

static bool outcome_is_slow(const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT || outcome->seconds > SLOW_PROBE_SECONDS;
}

Error *survey_run(const Survey *survey, Lane *lane, Arena *arena, size_t probe, bool is_fresh,
                  Outcome *outcome) {
    Limits limits = survey_generous_limits(survey, probe);
    Trial trial = {survey->request.build,
                   survey->request.board->sites.count,
                   .probe = session_probe(survey->session, probe),
                   .step_limit = limits.steps,
                   .seconds = limits.seconds,
                   .output_limit = limits.output,
                   .covers = true,
                   .is_fresh = is_fresh};
    return session_attempt(survey->session, lane, arena, &trial, probe, false, NULL, outcome);
}

// A flaky failure is the worst, since any candidate would seem to mend it.
static size_t repeats_for(const Survey *survey, size_t probe, const Outcome *first) {
    const Session *session = survey->session;
    bool was_failing = session_was_failing(session, probe);
    if (survey->request.parent || first->ending != ENDING_EXIT)
        return 0;
    if (suite_made_duty(session_suite(session), probe))
        return was_failing && !survey->spectrum->leaks;
    if (survey->spectrum->leaks)
        return survey->measures[probe].verdict_varies ? FRESH_REPEATS : 0;
    if (!was_failing)
        return first->seconds < PASSING_REPEAT_SECONDS;
    return session_outcome(session, probe)->ending == ENDING_TIMEOUT ? 0 : FAILING_REPEATS;
}

// A worker that was killed, for waiting too long or for passing a bound, has told nothing.
static bool has_lost_coverage(const Outcome *outcome) {
    return outcome->covered_count == 0 &&
           (outcome->ending == ENDING_TIMEOUT ||
            (outcome->ending == ENDING_SIGNAL && outcome->code == SIGKILL));
}

static Error *measure_probe(void *context, size_t task, Lane *lane, Arena *arena) {
    Survey *survey = context;
    const Session *session = survey->session;
    size_t probe = survey->probes.items[task];
    Spectrum *spectrum = survey->spectrum;
    Profile *profile = &spectrum->profiles[probe];
    Outcome outcome;
    TRY(survey_run(survey, lane, arena, probe, spectrum->leaks, &outcome));
    size_t repeats = repeats_for(survey, probe, &outcome);
    profile->judgement = suite_judge(session_suite(session), arena, probe, &outcome);
    profile->covered = spectrum_mark(spectrum, profile->reached, &outcome);
    spectrum_mark(spectrum, profile->reached, &survey->unseen);
    if (has_lost_coverage(&outcome) && session_was_failing(session, probe))
        spectrum_reach_everything(spectrum, probe);
    Measure measure = {{outcome.steps, outcome.seconds, outcome.printed}};
    double seconds = spectrum->leaks              ? (double)INFINITY
                     : survey->request.is_awaited ? AWAITED_REPEAT_SECONDS
                                                  : REPEAT_SECONDS / (double)(task + 1);
    for (size_t i = 0; i < repeats && (double)i * measure.used.seconds < seconds; i++) {
        TRY(survey_run(survey, lane, arena, probe, spectrum->leaks, &outcome));
        measure.used.seconds = MIN(measure.used.seconds, outcome.seconds);
        // Only what a failure no longer reaches can hide an edit: a cache, or a job done once.
        measure.path_varies |= session_was_failing(session, probe) &&
                               spectrum_mark(spectrum, NULL, &outcome) < profile->covered;
        measure.verdict_varies |=
            suite_judge(session_suite(session), arena, probe, &outcome).verdict !=
            profile->judgement.verdict;
    }
    survey->measures[probe] = measure;
    return NULL;
}

static Error *measure_load(Survey *survey, Arena *arena) {
    Trial load = {survey->request.build, survey->request.board->sites.count, .covers = true};
    Outcome loaded;
    TRY(lane_load_unedited(session_lane(survey->session, 0), arena, &load, &loaded));
    spectrum_mark(survey->spectrum, survey->spectrum->loaded, &loaded);
    survey->spectrum->load_limits =
        (Limits){loaded.steps * STEP_FACTOR, loaded.seconds * TIME_FACTOR};
    return NULL;
}

// What a failing test does once the others have run.
static Error *measure_after_others(Survey *survey, Lane *lane, Arena *arena, size_t probe) {
    Profile *profile = &survey->spectrum->profiles[probe];
    Measure *measure = &survey->measures[probe];
    Outcome outcome;
    if (profile->judgement.verdict != VERDICT_FAIL || measure->verdict_varies ||
        measure->path_varies || outcome_is_slow(session_outcome(survey->session, probe)))
        return NULL;
    TRY(survey_run(survey, lane, arena, probe, false, &outcome));
    measure->verdict_varies =
        suite_judge(session_suite(survey->session), arena, probe, &outcome).verdict == VERDICT_PASS;
    measure->path_varies = spectrum_mark(survey->spectrum, NULL, &outcome) > profile->covered;
    profile->quirk =
        measure->verdict_varies || measure->path_varies ? QUIRK_NEEDS_OTHERS : QUIRK_NONE;
    return NULL;
}

// Task N has lane N. The first measures all probes, while the others get their workers ready.
static Error *measure_in_turn(void *context, size_t task, Lane *any, Arena *arena) {
    (void)any;
    Survey *survey = context;
    Lane *lane = session_lane(survey->session, task);
    Indexes probes = survey->probes;
    if (task > 0) {
        bool is_quick = !outcome_is_slow(session_outcome(survey->session, probes.items[0]));
        return is_quick ? survey_run(survey, lane, arena, probes.items[0], false, &(Outcome){0})
                        : NULL;
    }
    for (size_t i = 0; i < probes.count; i++) {
        arena_reset(arena);
        TRY(measure_probe(survey, i, lane, arena));
    }
    if (session_was_failing(survey->session, array_last(&probes)))
        return NULL;
    for (size_t i = 0; i < MIN(probes.count, MAX_LEADS); i++)
        if (session_was_failing(survey->session, probes.items[i]))
            TRY(measure_after_others(survey, lane, arena, probes.items[i]));
    return NULL;
}

// The first run had the tests in their own order. Here the failing ones come first, and all go
// backwards, so no test finds what an earlier one has left.
static Indexes backwards(const Session *session, Arena *arena, Indexes probes) {
    Indexes order = {0};
    for (int passes = 0; passes < 2; passes++)
        for (size_t i = probes.count; i-- > 0;)
            if (session_was_failing(session, probes.items[i]) != passes)
                array_push(arena, &order, probes.items[i]);
    return order;
}

// Tests that share a process are measured by one lane, so that what they find of each other does
// not depend on the number of jobs.
Error *survey_measure(Survey *survey, Arena *arena, Indexes probes) {
    const Session *session = survey->session;
    const Runner *runner = session_runner(session);
    bool is_in_turn = runner->runs_tests && !runner->builds_in_tree && !survey->request.parent &&
                      !survey->request.is_complete && !survey->spectrum->leaks;
    Survey part = *survey;
    part.probes = backwards(session, arena, probes);
    return is_in_turn
               ? session_run_tasks(session, arena, MIN(session_lane_count(session), probes.count),
                                   measure_in_turn, &part)
               : session_run_tasks(session, arena, probes.count, measure_probe, &part);
}

// The plain build has the last word on which probes fail.
static void reconcile(const Survey *survey) {
    const Session *session = survey->session;
    Spectrum *spectrum = survey->spectrum;
    bool shows_failure = false;
    array_each (probe, &survey->probes) {
        Profile *profile = &spectrum->profiles[*probe];
        bool fails = profile->judgement.verdict != VERDICT_PASS;
        if (profile->is_ignored)
            continue;
        spectrum->disagreements += fails != session_was_failing(session, *probe);
        spectrum->is_blind |= session_was_failing(session, *probe);
        shows_failure |= fails && session_was_failing(session, *probe);
        profile->is_ignored = fails && !session_was_failing(session, *probe);
    }
    spectrum->is_blind &= !shows_failure;
    array_each (probe, &survey->probes)
        if (spectrum->is_blind && !spectrum->profiles[*probe].is_ignored)
            spectrum->profiles[*probe].judgement = session_baseline(session)->judgements[*probe];
}

// A failing probe may stop early, so its repair may need as long as the longest probe does.
static void set_limits(const Survey *survey) {
    const Session *session = survey->session;
    const Runner *runner = session_runner(session);
    Profile *profiles = survey->spectrum->profiles;
    Limits longest = {0};
    array_each (probe, &survey->probes) {
        const Limits *used = &survey->measures[*probe].used;
        if (profiles[*probe].judgement.verdict <= VERDICT_FAIL)
            longest = (Limits){MAX(longest.steps, used->steps), MAX(longest.seconds, used->seconds),
                               MAX(longest.output, used->output)};
    }
    // Tests differ too much in size for the longest to say a lot about another. Where a test's
    // output is only why it failed, its size says nothing.
    if (runner->runs_tests)
        longest = (Limits){MIN(longest.steps, runner->least_steps),
                           MIN(longest.seconds, runner->least_seconds),
                           runner->interpret ? longest.output : SIZE_MAX / 8};
    array_each (probe, &survey->probes) {
        Verdict verdict = profiles[*probe].judgement.verdict;
        Limits own = verdict <= VERDICT_FAIL ? survey->measures[*probe].used : (Limits){0};
        Limits other = verdict == VERDICT_PASS ? (Limits){.output = longest.output} : longest;
        const Case *item = suite_case(session_suite(session), *probe);
        size_t expected = item ? item->expected.size : 0;
        size_t output = SPARE_OUTPUT + 4 * MAX(other.output, expected);
        profiles[*probe].limits =
            (Limits){runner->least_steps + MAX(own.steps, other.steps) * STEP_FACTOR,
                     runner->least_seconds + MAX(own.seconds, other.seconds) * TIME_FACTOR,
                     MIN(output, suite_output_limit(session_suite(session), *probe))};
        profiles[*probe].effort =
            (verdict == VERDICT_TIMEOUT ? profiles[*probe].limits.steps : own.steps) /
                runner->least_steps +
            session_probe(session, *probe)->start_effort;
    }
}

// No worker can show a failure when all are of probes that only run plainly.
static Error *check_failures(const Session *session, Arena *arena) {
    const char *name = NULL;
    for (size_t probe = 0; probe < session_probe_count(session); probe++) {
        if (session_was_failing(session, probe) && !session_probe(session, probe)->is_plain_only)
            return NULL;
        name = session_was_failing(session, probe) ? session_probe(session, probe)->name : name;
    }
    return name ? error_new(arena, ERROR_PROJECT, "move its checks into the runner's own tests",
                            "%s runs only on a plain build", name)
                : NULL;
}

// A function that is left as it is cannot report, in a file where others do.
static Outcome unseen_marks(Arena *arena, const Switchboard *board) {
    Map instrumented = {0};
    Array(uint32_t) marks = {0};
    for (size_t mark = 0; mark < board->marks; mark++)
        if (!board->sites.items[mark]->is_omitted)
            map_add(arena, &instrumented,
                    str_of(board->sites.items[mark]->node->unit->source.path));
    for (uint32_t mark = 0; mark < board->marks; mark++)
        if (board->sites.items[mark]->is_omitted &&
            map_get(&instrumented, str_of(board->sites.items[mark]->node->unit->source.path)))
            array_push(arena, &marks, mark);
    return (Outcome){.covered = marks.items, .covered_count = marks.count};
}

// When tests that passed fail now, and no test runs a statement, the instrumented code did not
// load.
static Error *check_that_code_runs(const Survey *survey, Arena *arena) {
    const size_t *broken = NULL;
    array_each (probe, &survey->probes) {
        const Profile *profile = &survey->spectrum->profiles[*probe];
        if (profile->covered)
            return NULL;
        if (profile->judgement.verdict != VERDICT_PASS &&
            !session_was_failing(survey->session, *probe))
            broken = probe;
    }
    if (!broken || survey->request.parent)
        return NULL;
    Outcome outcome;
    TRY(survey_run(survey, session_lane(survey->session, 0), arena, *broken, false, &outcome));
    return error_new(arena, ERROR_PROJECT, "run darn with --plain, and report this",
                     "%s fails only then: %.*s", session_probe(survey->session, *broken)->name,
                     STR_ARG(str_trim(outcome.output)));
}

Error *survey_spectrum(const SurveyRequest *request, Arena *arena, Spectrum **spectrum) {
    const Session *session = request->session;
    TRY(check_failures(session, arena));
    Survey survey = {*request, session, spectrum_for_session(session, arena, request->board->marks),
                     .measures = NEW_ARRAY(arena, Measure, session_probe_count(session))};
    survey.unseen = unseen_marks(arena, request->board);
    survey.spectrum->flavour = request->build->flavour;
    survey.spectrum->leaks = request->parent && request->parent->leaks;
    survey_choose_probes(&survey, arena);
    TRY(measure_load(&survey, arena));
    TRY(survey_measure(&survey, arena, survey.probes));
    TRY(check_that_code_runs(&survey, arena));
    TRY(survey_explain_variation(&survey, arena));
    if (!request->parent)
        TRY(survey_explain_disagreement(&survey, arena));
    set_limits(&survey);
    if (!request->parent)
        reconcile(&survey);
    clusters_find(arena, request->board, survey.spectrum);
    if (!request->parent)
        survey_drop_slow_probes(&survey);
    spectrum_summarise(arena, survey.spectrum);
    if (!request->parent)
        hints_apply(session, request->board, survey.spectrum);
    *spectrum = survey.spectrum;
    return NULL;
}
