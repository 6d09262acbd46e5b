#include "repair/survey.h"

#include "oracle/attempt.h"
#include "repair/hints.h"
#include "repair/tuning.h"

#include <math.h>

// No program counts steps faster, so a probe that took some seconds plainly needs no more of them.
static const double steps_per_second = 2e9;
static const double patient_seconds = 5;
// A test is run again to see whether it is steady, as often as fits in this time.
static const double repeat_seconds = 0.03;
enum {
    HANG_FACTOR = 20,
    SPARE_OUTPUT = 4096,
    FAILING_REPEATS = 10,
    PASSING_REPEATS = 2,
    FRESH_REPEATS = 7
};

typedef struct {
    Limits used;
    bool path_varies, verdict_varies;
} Measure;

typedef struct {
    SurveyRequest request;
    const Lab *lab;
    Spectrum *spectrum;
    Indexes probes;
    Measure *measures; // by probe
} Survey;

static Limits generous_limits(const Survey *survey, size_t probe) {
    const Lab *lab = survey->lab;
    const Runner *runner = lab->target.runner;
    double seconds = lab->baseline.outcomes[probe].seconds;
    Limits limits = {runner->least_steps * HANG_FACTOR, runner->least_seconds * TIME_FACTOR,
                     suite_output_limit(&lab->suite, probe)};
    if (lab->baseline.judgements[probe].verdict != VERDICT_TIMEOUT) {
        limits.steps += (uint64_t)(seconds * steps_per_second);
        limits.seconds = patient_seconds + seconds * TIME_FACTOR;
    }
    if (survey->request.parent)
        limits.steps = survey->request.parent->profiles[probe].limits.steps * DEEP_FACTOR;
    return limits;
}

static size_t repeats_for(const Survey *survey, size_t probe, const Outcome *first) {
    bool was_failing = lab_was_failing(survey->lab, probe);
    if (survey->request.parent || first->ending != ENDING_EXIT)
        return 0;
    if (suite_duty(&survey->lab->suite, probe))
        return was_failing && !survey->spectrum->leaks;
    if (survey->spectrum->leaks)
        return survey->measures[probe].verdict_varies ? FRESH_REPEATS : 0;
    return was_failing ? FAILING_REPEATS : first->seconds < repeat_seconds ? PASSING_REPEATS : 0;
}

static Error *measure_probe(void *context, size_t task, Lane *lane, Arena *arena) {
    Survey *survey = context;
    size_t probe = survey->probes.items[task];
    Spectrum *spectrum = survey->spectrum;
    Profile *profile = &spectrum->profiles[probe];
    Limits limits = generous_limits(survey, probe);
    Trial trial = {survey->request.build,
                   survey->request.board->sites.count,
                   .probe = &survey->lab->suite.probes.items[probe],
                   .step_limit = limits.steps,
                   .seconds = limits.seconds,
                   .output_limit = limits.output,
                   .covers = true,
                   .is_fresh = spectrum->leaks};
    Outcome outcome;
    TRY(lab_attempt(survey->lab, lane, arena, &trial, probe, false, NULL, &outcome));
    size_t repeats = repeats_for(survey, probe, &outcome);
    profile->judgement = suite_judge(&survey->lab->suite, arena, probe, &outcome);
    profile->covered = spectrum_mark(spectrum, profile->reached, &outcome);
    Measure measure = {{outcome.steps, outcome.seconds, outcome.printed}};
    for (size_t i = 0;
         i < repeats && (i == 0 || trial.is_fresh || (double)i * outcome.seconds < repeat_seconds);
         i++) {
        TRY(lab_attempt(survey->lab, lane, arena, &trial, probe, false, NULL, &outcome));
        measure.used.seconds = MIN(measure.used.seconds, outcome.seconds);
        // Only what a failure no longer reaches can hide an edit: a cache, or a job done once.
        measure.path_varies |= lab_was_failing(survey->lab, probe) &&
                               spectrum_mark(spectrum, NULL, &outcome) < profile->covered;
        measure.verdict_varies |=
            suite_judge(&survey->lab->suite, arena, probe, &outcome).verdict !=
            profile->judgement.verdict;
    }
    survey->measures[probe] = measure;
    return NULL;
}

static Error *measure_load(Survey *survey, Arena *arena) {
    Trial load = {survey->request.build, survey->request.board->sites.count, .covers = true};
    Outcome loaded;
    TRY(lane_load_unedited(survey->lab->lanes, arena, &load, &loaded));
    spectrum_mark(survey->spectrum, survey->spectrum->loaded, &loaded);
    survey->spectrum->load_limits =
        (Limits){loaded.steps * STEP_FACTOR, loaded.seconds * TIME_FACTOR};
    return NULL;
}

static Error *measure(Survey *survey, Arena *arena, Indexes probes) {
    Indexes all = survey->probes;
    survey->probes = probes;
    Error *error = lab_run_tasks(survey->lab, arena, probes.count, measure_probe, survey);
    survey->probes = all;
    return error;
}

// A probe that is unsteady in a warm worker runs again with fresh starts. If it is steady then, the
// program keeps state between runs, and all trials need fresh starts. If not, the probe is flaky.
static Error *explain_unsteadiness(Survey *survey, Arena *arena) {
    Spectrum *spectrum = survey->spectrum;
    Indexes unsteady = {0};
    array_each (probe, &survey->probes)
        if (survey->measures[*probe].path_varies || survey->measures[*probe].verdict_varies)
            array_push(arena, &unsteady, *probe);
    if (unsteady.count == 0)
        return NULL;
    lab_rest(survey->lab);
    spectrum->leaks = true;
    TRY(measure(survey, arena, unsteady));
    size_t flaky = 0;
    array_each (probe, &unsteady) {
        if (survey->measures[*probe].verdict_varies) {
            lab_set_aside(survey->lab, *probe);
            spectrum->profiles[*probe].is_ignored = true;
            flaky++;
        }
    }
    spectrum->leaks = flaky < unsteady.count;
    return spectrum->leaks ? measure(survey, arena, survey->probes) : NULL;
}

// A test that failed in the first run and passes now may be flaky, or may depend on the others.
static Error *retry_vanished_failures(Survey *survey, Arena *arena) {
    const Lab *lab = survey->lab;
    Indexes vanished = {0};
    array_each (probe, &survey->probes)
        if (lab_was_failing(lab, *probe) && !suite_duty(&lab->suite, *probe) &&
            survey->spectrum->profiles[*probe].judgement.verdict == VERDICT_PASS)
            array_push(arena, &vanished, *probe);
    Examination again;
    if (vanished.count == 0)
        return NULL;
    TRY(lab_examine(lab, lab->lanes, arena, (Sources){0}, vanished, false, &again));
    array_each (probe, &vanished) {
        if (again.judgements[*probe].verdict == VERDICT_PASS) {
            lab_set_aside(lab, *probe);
            survey->spectrum->profiles[*probe].is_ignored = true;
        }
    }
    return NULL;
}

// The plain build has the last word on which probes fail.
static void reconcile(const Survey *survey) {
    const Lab *lab = survey->lab;
    Spectrum *spectrum = survey->spectrum;
    bool shows_failure = false;
    array_each (probe, &survey->probes) {
        Profile *profile = &spectrum->profiles[*probe];
        bool fails = profile->judgement.verdict != VERDICT_PASS;
        if (profile->is_ignored)
            continue;
        spectrum->disagreements += fails != lab_was_failing(lab, *probe);
        spectrum->is_blind |= lab_was_failing(lab, *probe);
        shows_failure |= fails && lab_was_failing(lab, *probe);
        profile->is_ignored = fails && !lab_was_failing(lab, *probe);
    }
    spectrum->is_blind &= !shows_failure;
    array_each (probe, &survey->probes)
        if (spectrum->is_blind && !spectrum->profiles[*probe].is_ignored)
            spectrum->profiles[*probe].judgement = lab->baseline.judgements[*probe];
}

// A failing probe may stop early, so its repair may need as long as the longest probe does.
static void set_limits(const Survey *survey) {
    const Lab *lab = survey->lab;
    const Runner *runner = lab->target.runner;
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
        const Case *item = suite_case(&lab->suite, *probe);
        size_t expected = item ? item->expected.size : 0;
        size_t output = SPARE_OUTPUT + 4 * MAX(other.output, expected);
        profiles[*probe].limits =
            (Limits){runner->least_steps + MAX(own.steps, other.steps) * STEP_FACTOR,
                     runner->least_seconds + MAX(own.seconds, other.seconds) * TIME_FACTOR,
                     MIN(output, suite_output_limit(&lab->suite, *probe))};
        profiles[*probe].effort =
            (verdict == VERDICT_TIMEOUT ? profiles[*probe].limits.steps : own.steps) /
            runner->least_steps;
    }
}

typedef struct {
    size_t probe, kinship, distance;
} Neighbour;

static int by_kinship(const void *a, const void *b) {
    const Neighbour *left = a;
    const Neighbour *right = b;
    if (left->kinship != right->kinship)
        return ORDER(right->kinship, left->kinship);
    return left->distance != right->distance ? ORDER(left->distance, right->distance)
                                             : ORDER(left->probe, right->probe);
}

// A test's name starts with its file, so the nearest names are those of the same file and folder.
static Neighbour neighbour_of(const Lab *lab, size_t probe, Indexes failing) {
    Neighbour neighbour = {probe, 0, SIZE_MAX};
    const Probe *probes = lab->suite.probes.items;
    array_each (other, &failing) {
        Str name = str_of(probes[*other].name);
        size_t common = str_common_prefix(str_of(probes[probe].name), name);
        size_t file = str_find(name, STR("."));
        size_t folder = file == STR_NOT_FOUND ? 0 : file;
        while (folder > 0 && name.data[folder - 1] != '/')
            folder--;
        size_t kinship = common > file ? 2 : common >= folder;
        neighbour.kinship = MAX(neighbour.kinship, kinship);
        neighbour.distance =
            MIN(neighbour.distance, probe > *other ? probe - *other : *other - probe);
    }
    return neighbour;
}

// Loading every file of a large suite a second time would take longer than the search. The tests
// that are left out still confirm each patch, and one that refutes a patch is heeded from then on.
static void leave_out_distant_tests(Survey *survey, Arena *arena) {
    const Lab *lab = survey->lab;
    Indexes failing = {0};
    Array(Neighbour) neighbours = {0};
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab_was_failing(lab, probe) && failing.count < MEASURED_TESTS)
            array_push(arena, &failing, probe);
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab->baseline.judgements[probe].verdict == VERDICT_PASS &&
            !suite_duty(&lab->suite, probe))
            array_push(arena, &neighbours, neighbour_of(lab, probe, failing));
    array_sort(&neighbours, by_kinship);
    for (size_t i = 0; neighbours.count > MEASURED_TESTS && i < neighbours.count; i++) {
        Profile *profile = &survey->spectrum->profiles[neighbours.items[i].probe];
        profile->is_ignored =
            i >= (neighbours.items[i].kinship == 2 ? 2 * MEASURED_TESTS : MEASURED_TESTS / 4);
        profile->limits = generous_limits(survey, neighbours.items[i].probe);
    }
}

// A probe that is far slower than the quickest failing one would make every run of it the main
// cost.
static void leave_out_slow_probes(Survey *survey) {
    const Lab *lab = survey->lab;
    const Outcome *outcomes = lab->baseline.outcomes;
    double quickest = INFINITY;
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        if (lab_was_failing(lab, probe) && !lab->suite.probes.items[probe].is_plain_only)
            quickest = MIN(quickest, outcomes[probe].seconds);
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++) {
        if (outcomes[probe].ending == ENDING_EXIT &&
            outcomes[probe].seconds > MAX(SLOW_PROBE_SECONDS, quickest * SLOW_PROBE_FACTOR)) {
            survey->spectrum->profiles[probe].is_ignored = true;
            survey->spectrum->profiles[probe].limits = generous_limits(survey, probe);
        }
    }
}

static void choose_probes(Survey *survey, Arena *arena) {
    const Spectrum *parent = survey->request.parent;
    if (!parent && !survey->request.is_complete && survey->lab->target.runner->runs_tests)
        leave_out_distant_tests(survey, arena);
    if (!parent && !survey->request.is_complete)
        leave_out_slow_probes(survey);
    for (size_t probe = 0; probe < survey->lab->suite.probes.count; probe++) {
        Profile *profile = &survey->spectrum->profiles[probe];
        if (parent && parent->profiles[probe].is_ignored)
            *profile = (Profile){parent->profiles[probe].judgement, profile->reached,
                                 .limits = parent->profiles[probe].limits, .is_ignored = true};
        if (survey->lab->suite.probes.items[probe].is_plain_only)
            *profile = (Profile){.reached = profile->reached, .is_ignored = true};
        if (!profile->is_ignored)
            array_push(arena, &survey->probes, probe);
    }
}

Error *survey_spectrum(const SurveyRequest *request, Arena *arena, Spectrum **spectrum) {
    const Lab *lab = request->lab;
    Survey survey = {*request, lab, spectrum_new(lab, arena, request->board->marks),
                     .measures = NEW_ARRAY(arena, Measure, lab->suite.probes.count)};
    survey.spectrum->flavour = request->build->flavour;
    survey.spectrum->leaks = request->parent && request->parent->leaks;
    choose_probes(&survey, arena);
    TRY(measure_load(&survey, arena));
    TRY(measure(&survey, arena, survey.probes));
    TRY(explain_unsteadiness(&survey, arena));
    set_limits(&survey);
    if (!request->parent) {
        TRY(retry_vanished_failures(&survey, arena));
        reconcile(&survey);
    }
    spectrum_summarise(lab, arena, survey.spectrum);
    if (!request->parent)
        hints_apply(lab, request->board, survey.spectrum);
    *spectrum = survey.spectrum;
    return NULL;
}
