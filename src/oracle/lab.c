#include "oracle/lab.h"

#include "base/embedded.h"
#include "oracle/answers.h"
#include "oracle/hindrance.h"
#include "os/file.h"
#include "os/thread.h"
#include "run/advice.h"
#include "run/diagnostics.h"
#include "run/fallback.h"
#include "run/missing.h"
#include "run/mixed.h"

#include <assert.h>
#include <string.h>

// How long a case runs, in haste, before others are tried first.
static const double glance_seconds = 0.2;
static const double hasty_case_seconds = 2, hasty_test_seconds = 4;
static const double patient_case_seconds = 10, patient_test_seconds = 60;
static const double longest_case_seconds = 60, longest_test_seconds = 300;
enum { LOG_LIMIT = 4000, SLOWDOWN = 8 };

static Error *unpack_runtime(Arena *arena, Lab *lab) {
    lab->target.runtime = path_join(arena, box_shelf(lab->lanes[0].box), "runtime");
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        TRY(file_write_program(arena, path_join(arena, lab->target.runtime, file->path),
                               file->bytes));
    return NULL;
}

// A build holds the path of its tree, and each copy has another.
static void limit_lanes(Lab *lab) {
    if (lab->target.runner->builds_in_tree && !box_confinement(lab->lanes[0].box).overlay) {
        lab->lane_count = 1;
        lab->spare = lab->spare ? lab->lanes : NULL;
    }
}

static Error *open_target(Arena *arena, size_t lanes, Lab *lab) {
    const Config *config = lab->target.config;
    Stop *stop = lab->stop;
    TRY(suite_open(arena, &lab->target, &lab->suite));
    TRY(answers_supply(arena, &lab->target, stop, &lab->suite));
    size_t boxes = lanes + (lab->suite.comparer != NULL);
    WorkspaceOptions options = {config->root, lab->target.editable, boxes, stop, config->permits};
    TRY(workspace_open(arena, &options, &lab->workspace));
    lab->lanes = NEW_ARRAY(arena, Lane, boxes);
    lab->lane_count = lanes;
    for (size_t i = 0; i < boxes; i++)
        lab->lanes[i] = (Lane){&lab->target, workspace_box(lab->workspace, i), stop};
    lab->spare = boxes > lanes ? &lab->lanes[lanes] : NULL;
    limit_lanes(lab);
    return unpack_runtime(arena, lab);
}

Error *lab_open(Arena *arena, const Config *config, size_t lanes, uint64_t seed, Stop *stop,
                Lab *lab) {
    *lab = (Lab){.stop = stop};
    TRY(target_detect(arena, config, &lab->target));
    lab->target.seed = seed;
    return open_target(arena, lanes, lab);
}

Error *lab_open_whole(Arena *arena, const Config *config, size_t lanes, uint64_t seed, Stop *stop,
                      Lab *lab) {
    *lab = (Lab){.stop = stop};
    TRY(target_detect(arena, config, &lab->target));
    lab->target.seed = seed;
    TRY(mixed_add_tests(arena, &lab->target));
    return open_target(arena, lanes, lab);
}

void lab_rest(const Lab *lab) {
    for (size_t i = 0; i < lab->lane_count; i++)
        lane_rest(&lab->lanes[i]);
}

void lab_close(Lab *lab) {
    lab_rest(lab);
    if (lab->spare)
        lane_rest(lab->spare);
    workspace_close(lab->workspace);
    suite_close(&lab->suite);
}

static double limit_for(const Lab *lab, double test_seconds, double case_seconds) {
    double chosen = lab->target.config->timeout;
    return chosen > 0 ? chosen : lab->target.runner->runs_tests ? test_seconds : case_seconds;
}

double lab_hasty_limit(const Lab *lab) {
    return limit_for(lab, hasty_test_seconds, hasty_case_seconds);
}

double lab_patient_limit(const Lab *lab) {
    return limit_for(lab, patient_test_seconds, patient_case_seconds);
}

double lab_longest_limit(const Lab *lab) {
    return limit_for(lab, longest_test_seconds, longest_case_seconds);
}

static double time_limit(const Lab *lab, bool is_hasty) {
    return is_hasty ? lab_hasty_limit(lab) : lab_patient_limit(lab);
}

// A probe that nearly ran out of time in the first run must not do so now by chance.
static double examination_limit(const Lab *lab, Indexes probes) {
    double seconds = lab_hasty_limit(lab);
    array_each (probe, &probes)
        if (lab->baseline.outcomes[*probe].ending != ENDING_TIMEOUT)
            seconds = MAX(seconds, SLOWDOWN * lab->baseline.outcomes[*probe].seconds);
    return seconds;
}

static Examination new_examination(const Lab *lab, Arena *arena) {
    size_t count = suite_room(&lab->suite);
    Examination examination = {.outcomes = NEW_ARRAY(arena, Outcome, count),
                               .judgements = NEW_ARRAY(arena, Judgement, count)};
    for (size_t i = 0; i < count; i++)
        examination.judgements[i] = (Judgement){VERDICT_BROKEN, 1};
    return examination;
}

static void judge(const Lab *lab, Arena *arena, size_t probe, Examination *examination) {
    examination->judgements[probe] =
        suite_judge(&lab->suite, arena, probe, &examination->outcomes[probe]);
    examination->failing += examination->judgements[probe].verdict != VERDICT_PASS;
}

// Runs some probes in one go and stores their outcomes.
static Error *run_probes(const Lab *lab, Lane *lane, Arena *arena, const Build *build,
                         Indexes probes, double seconds, Outcome *outcomes) {
    PlainRun run = {.seconds = seconds,
                    .output_limit = suite_output_limit(&lab->suite, probes.items[0]),
                    .is_patient = seconds >= lab_patient_limit(lab)};
    array_each (probe, &probes)
        array_push(arena, &run.probes, lab->suite.probes.items[*probe]);
    Reports reports = {0};
    Error *error = lane_run_plain(lane, arena, build, &run, &reports);
    if (error && !(error->kind == ERROR_PROJECT && !suite_duty(&lab->suite, probes.items[0])))
        return error;
    Map by_name = {0};
    array_each (report, &reports)
        map_put(arena, &by_name, str_of(report->probe.name), &report->outcome);
    Outcome missing = {ENDING_EXIT, 1, .output = str_of(error ? error->message : "did not run")};
    array_each (probe, &probes) {
        const Outcome *outcome = map_get(&by_name, str_of(lab->suite.probes.items[*probe].name));
        outcomes[*probe] = outcome ? *outcome : missing;
    }
    return NULL;
}

// The cases that have ended show how fast the machine is.
static double next_hasty_limit(const Lab *lab, bool has_hung, double slowest) {
    double least = has_hung ? glance_seconds : lab_hasty_limit(lab);
    return MIN(MAX(least, SLOWDOWN * slowest), time_limit(lab, false));
}

static Error *run_cases(Lab *lab, Arena *arena, const Build *build, bool is_hasty) {
    Examination *baseline = &lab->baseline;
    size_t first = lab->suite.probes.count - lab->suite.duties.count;
    size_t count = first + lab->suite.cases.count;
    double seconds = time_limit(lab, is_hasty);
    double slowest = 0;
    bool has_hung = false;
    bool has_exited = false;
    bool has_returned_zero = false;
    for (size_t probe = first; probe < count; probe++) {
        const Outcome *outcome = &baseline->outcomes[probe];
        TRY(run_probes(lab, lab->lanes, arena, build, (Indexes){&probe, 1}, seconds,
                       baseline->outcomes));
        has_hung |= outcome->ending == ENDING_TIMEOUT;
        slowest = outcome->ending == ENDING_TIMEOUT ? slowest : MAX(slowest, outcome->seconds);
        seconds = is_hasty ? next_hasty_limit(lab, has_hung, slowest) : seconds;
        has_exited |= outcome->ending == ENDING_EXIT;
        has_returned_zero |= outcome->ending == ENDING_EXIT && outcome->code == 0;
    }
    if (build->files.count == 0 && count > first)
        lab->suite.reader.takes_any_status = has_exited && !has_returned_zero;
    for (size_t probe = first; probe < count; probe++)
        judge(lab, arena, probe, baseline);
    return NULL;
}

static Error *find_tests(Lab *lab, Arena *arena, const Build *build, bool is_hasty,
                         Reports *reports) {
    lab->skipped = (Reports){0};
    lab->run_notes = (Strings){0};
    PlainRun run = {.seconds = time_limit(lab, is_hasty),
                    .output_limit = TEST_OUTPUT_LIMIT,
                    .skipped = &lab->skipped,
                    .notes = &lab->run_notes,
                    .is_patient = !is_hasty};
    TRY(lane_run_plain(lab->lanes, arena, build, &run, reports));
    return reports->count
               ? NULL
               : error_new(arena, ERROR_PROJECT,
                           lab->target.config->test_patterns.count
                               ? "give --test a part of a test's name or file, as plain text"
                               : "add a failing test, or check the runner's configuration",
                           "%s found no tests", lab->target.title);
}

static void run_as(Lab *lab, const Target *other) {
    lab_rest(lab);
    lab->target.runner = other->runner;
    lab->target.state = other->state;
    lab->target.title = other->title;
    lab->target.notes = other->notes;
}

static bool has_run_test(const Reports *reports) {
    array_each (report, reports)
        if (!report->outcome.failed_to_load)
            return true;
    return false;
}

// Tries the fallback of a runner that has run no test: it gave `first`, or only files that did not
// load. When the fallback runs none either, the runner stays, and so does what it found.
static Error *fall_back(Lab *lab, Arena *arena, Error *first, Build *build, bool is_hasty,
                        Reports *reports) {
    const Lab before = *lab;
    run_as(lab, before.target.fallback);
    Build again = {.files = build->files};
    Reports found = {0};
    Error *error = lane_build(lab->lanes, arena, &again);
    if (!error)
        error = again.succeeded ? find_tests(lab, arena, &again, is_hasty, &found)
                                : lab_build_error(lab, arena, &again);
    if (error) {
        run_as(lab, &before.target);
        lab->skipped = before.skipped;
        lab->run_notes = before.run_notes;
        return error->kind != ERROR_PROJECT ? error
               : first                      ? fallback_error(arena, first, error)
                                            : NULL;
    }
    limit_lanes(lab);
    array_push(
        arena, &lab->run_notes,
        fallback_note(arena, first ? str_of(first->message) : reports->items->outcome.output));
    *build = again;
    *reports = found;
    return NULL;
}

static Error *run_tests(Lab *lab, Arena *arena, Build *build, bool is_hasty) {
    Reports reports = {0};
    Error *error = find_tests(lab, arena, build, is_hasty, &reports);
    if (lab->target.fallback && (!error || error->kind == ERROR_PROJECT) && !has_run_test(&reports))
        error = fall_back(lab, arena, error, build, is_hasty, &reports);
    TRY(error);
    lab->target.fallback = NULL;
    Suite *suite = &lab->suite;
    Probes earlier = suite->probes;
    suite->probes = (Probes){0};
    array_each (report, &reports)
        array_push(arena, &suite->probes, report->probe);
    for (size_t i = earlier.count - suite->duties.count; i < earlier.count; i++)
        array_push(arena, &suite->probes, earlier.items[i]);
    lab->baseline = new_examination(lab, arena);
    for (size_t probe = 0; probe < reports.count; probe++) {
        lab->baseline.outcomes[probe] = reports.items[probe].outcome;
        judge(lab, arena, probe, &lab->baseline);
    }
    return NULL;
}

Error *lab_build_error(const Lab *lab, Arena *arena, const Build *build) {
    Str log = diagnostics_excerpt(arena, build->log, LOG_LIMIT);
    // A configure step also reports what it can do without, ahead of its error.
    Missing missing = missing_dependency(arena, diagnostics_from_first_error(log));
    return error_new(arena, ERROR_PROJECT,
                     missing.kind
                         ? missing_remedy(arena, missing)
                         : "correct the first error above; darn works only on code that builds",
                     "the %s does not build:\n%.*s",
                     lab->target.runner->runs_tests ? "project" : lab->target.title, STR_ARG(log));
}

Error *lab_run_input(const Lab *lab, Lane *lane, Arena *arena, const Build *build,
                     const Probe *probe, Outcome *outcome) {
    Probe copy = *probe;
    Reports reports = {0};
    PlainRun run = {{&copy, 1}, lab_hasty_limit(lab), INPUT_OUTPUT_LIMIT};
    TRY(lane_run_plain(lane, arena, build, &run, &reports));
    *outcome = reports.count ? reports.items[0].outcome : (Outcome){.is_broken = true};
    return NULL;
}

static Error *take_baseline(Lab *lab, Arena *arena, Sources files, bool is_hasty) {
    Build build = {.files = files};
    TRY(lane_build(lab->lanes, arena, &build));
    if (!build.succeeded) {
        lab->baseline.build = build;
        return lab_build_error(lab, arena, &build);
    }
    if (build.title)
        lab->target.title = build.title;
    if (lab->target.runner->runs_tests)
        TRY(run_tests(lab, arena, &build, is_hasty));
    else
        lab->baseline = new_examination(lab, arena);
    lab->baseline.build = build;
    return run_cases(lab, arena, &build, is_hasty);
}

static Error *take_heard_baseline(Lab *lab, Arena *arena, Sources files, bool is_hasty) {
    hindrance_listen(lab);
    return hindrance_conclude(lab, arena, take_baseline(lab, arena, files, is_hasty));
}

Error *lab_take_baseline(Lab *lab, Arena *arena, Sources files, bool is_hasty) {
    TRY(suite_check(arena, &lab->target));
    Error *error = take_heard_baseline(lab, arena, files, is_hasty);
    if (!error || error->kind != ERROR_PROJECT || files.count || !mixed_drop_tests(&lab->target))
        return files.count ? error : advice_on_first_run(arena, &lab->target, error);
    lab->why_no_tests = error->message;
    array_each (probe, &lab->suite.probes)
        probe->host = NULL;
    return take_heard_baseline(lab, arena, files, is_hasty);
}

Strings lab_notes(const Lab *lab, Arena *arena) {
    Strings notes = {0};
    const Strings lists[] = {lab->target.notes, lab->baseline.build.notes, lab->run_notes};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_each (note, &lists[i])
            array_push(arena, &notes, *note);
    return notes;
}

Error *lab_examine_again(const Lab *lab, Arena *arena, Indexes probes, double seconds,
                         Examination *examination) {
    Build *build = NEW(arena, Build);
    build->files = examination->build.files;
    TRY(lane_build(lab->lanes, arena, build));
    if (!build->succeeded)
        return lab_build_error(lab, arena, build);
    Indexes tests = {0};
    array_each (probe, &probes)
        if (!suite_duty(&lab->suite, *probe))
            array_push(arena, &tests, *probe);
    array_each (probe, &probes) {
        Indexes next = suite_duty(&lab->suite, *probe) ? (Indexes){probe, 1} : tests;
        if (next.count && next.items[0] == *probe)
            TRY(run_probes(lab, lab->lanes, arena, build, next, seconds, examination->outcomes));
        examination->failing -= examination->judgements[*probe].verdict != VERDICT_PASS;
        judge(lab, arena, *probe, examination);
    }
    return NULL;
}

void lab_make_room(Lab *lab, Arena *arena, size_t probes) {
    size_t count = lab->suite.probes.count;
    lab->suite.room = count + probes;
    Examination wider = new_examination(lab, arena);
    memcpy(wider.outcomes, lab->baseline.outcomes, count * sizeof *wider.outcomes);
    memcpy(wider.judgements, lab->baseline.judgements, count * sizeof *wider.judgements);
    lab->baseline.outcomes = wider.outcomes;
    lab->baseline.judgements = wider.judgements;
}

void lab_add_duty(Lab *lab, Arena *arena, const Duty *duty, const Outcome *outcome) {
    Suite *suite = &lab->suite;
    size_t probe = suite->probes.count;
    assert(probe < suite->room);
    array_push(arena, &suite->probes, (Probe){duty->name});
    array_push(arena, &suite->duties, *duty);
    lab->baseline.outcomes[probe] = *outcome;
    judge(lab, arena, probe, &lab->baseline);
}

typedef struct {
    const Lab *lab;
    Lane *lane;
    const Build *build;
} Performance;

static Error *ask_plainly(void *context, Arena *arena, Str input, Outcome *outcome) {
    const Performance *performance = context;
    Probe probe;
    *outcome = (Outcome){ENDING_OVERFLOW};
    return subject_probe(arena, &performance->lab->target, input, &probe)
               ? NULL
               : lab_run_input(performance->lab, performance->lane, arena, performance->build,
                               &probe, outcome);
}

Error *lab_perform(const Lab *lab, Lane *lane, Arena *arena, Examination *examination,
                   const Duty *duty, Outcome *outcome) {
    Performance performance = {lab, lane, &examination->build};
    Asker *asker = &examination->asker;
    *asker = (Asker){&performance, ask_plainly, arena, .outcomes = asker->outcomes};
    Error *error = duty_perform(duty, &lab->suite.reader, arena, asker, true, outcome);
    asker->context = NULL;
    return error;
}

Error *lab_examine(const Lab *lab, Lane *lane, Arena *arena, Sources files, Indexes order,
                   bool stops_early, Examination *examination) {
    *examination = new_examination(lab, arena);
    examination->build.files = files;
    TRY(lane_build(lane, arena, &examination->build));
    return examination->build.succeeded
               ? lab_examine_more(lab, lane, arena, order, stops_early, examination)
               : NULL;
}

Error *lab_examine_more(const Lab *lab, Lane *lane, Arena *arena, Indexes order, bool stops_early,
                        Examination *examination) {
    Indexes left = {0};
    array_each (probe, &order)
        if (examination->judgements[*probe].verdict == VERDICT_BROKEN)
            array_push(arena, &left, *probe);
    Indexes tests = {0};
    array_each (probe, &left)
        if (!suite_duty(&lab->suite, *probe))
            array_push(arena, &tests, *probe);
    for (size_t at = 0; at < left.count && !(stops_early && examination->failing); at++) {
        size_t index = left.items[at];
        const Duty *made = suite_made_duty(&lab->suite, index);
        // Tests run in one go, when the turn of the first comes.
        Indexes probes = suite_duty(&lab->suite, index) ? (Indexes){&index, 1} : tests;
        if (probes.count == 0 || probes.items[0] != index)
            continue;
        TRY(made ? lab_perform(lab, lane, arena, examination, made, &examination->outcomes[index])
                 : run_probes(lab, lane, arena, &examination->build, probes,
                              examination_limit(lab, probes), examination->outcomes));
        array_each (probe, &probes)
            judge(lab, arena, *probe, examination);
    }
    return NULL;
}

bool lab_was_failing(const Lab *lab, size_t probe) {
    Verdict verdict = lab->baseline.judgements[probe].verdict;
    return verdict != VERDICT_PASS && verdict != VERDICT_FLAKY;
}

Indexes lab_order(const Lab *lab, Arena *arena) {
    Indexes order = {0};
    for (int passes = 0; passes < 2; passes++) {
        for (size_t probe = 0; probe < lab->suite.probes.count; probe++) {
            const Duty *duty = suite_duty(&lab->suite, probe);
            if (!(duty && duty->is_warm_only) &&
                (passes ? lab->baseline.judgements[probe].verdict == VERDICT_PASS
                        : lab_was_failing(lab, probe)))
                array_push(arena, &order, probe);
        }
    }
    return order;
}

void lab_set_aside(const Lab *lab, size_t probe) {
    lab->baseline.judgements[probe].verdict = VERDICT_FLAKY;
}

size_t lab_count_failing(const Lab *lab) {
    size_t count = 0;
    for (size_t probe = 0; probe < lab->suite.probes.count; probe++)
        count += lab_was_failing(lab, probe);
    return count;
}

typedef struct {
    const Lab *lab;
    LabTask *run;
    void *context;
    Arena **arenas; // by lane
    Error **errors; // by lane
} Crew;

static void run_task(void *context, size_t task, size_t lane) {
    Crew *crew = context;
    if (crew->errors[lane])
        return;
    arena_reset(crew->arenas[lane]);
    crew->errors[lane] =
        crew->run(crew->context, task, &crew->lab->lanes[lane], crew->arenas[lane]);
}

Error *lab_run_tasks(const Lab *lab, Arena *arena, size_t tasks, LabTask *run, void *context) {
    Crew crew = {lab, run, context, NEW_ARRAY(arena, Arena *, lab->lane_count),
                 NEW_ARRAY(arena, Error *, lab->lane_count)};
    for (size_t lane = 0; lane < lab->lane_count; lane++)
        crew.arenas[lane] = arena_new();
    thread_run_tasks(lab->lane_count, tasks, run_task, &crew);
    Error *error = NULL;
    for (size_t lane = 0; lane < lab->lane_count; lane++) {
        error = error ? error : error_copy(arena, crew.errors[lane]);
        arena_free(crew.arenas[lane]);
    }
    return error;
}
