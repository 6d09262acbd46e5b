// What a trial of a Python test is spared, and that its verdict stays the same.
#include "engine/run.h"
#include "lang/language.h"
#include "lang/make.h"
#include "oracle/schema/build.h"
#include "os/file.h"
#include "support/darn.h"

#include <string.h>

enum { STEP_LIMIT = 10000, REPEATS = 4, HOUR = 3600 };

// One job on tests/projects/trials, which the tests of a group share.
static struct {
    Arena *arena;
    const char *folder;
    Config config;
    EngineRequest request;
    EngineRun engine;
    MutantSchema schema;
    Build build;
    // Each leaves out the statement of lib.py with that comment.
    TrialSettings in_set_up, in_test;
} job;

static const TrialSettings unedited;

static TrialSettings leave_out(const char *comment) {
    const Unit *unit = job.engine.program.units.items[0];
    Str text = unit->source.bytes;
    TrialSettings settings = {0};
    array_each (node, &unit->marked) {
        if (!str_contains(span_text(text, text_line_at(text, (*node)->span.start)),
                          str_of(comment)))
            continue;
        Site *site = mutant_schema_find(&job.schema, *node, SITE_STATEMENT);
        const Node *never = make_boolean((Maker){job.arena, unit}, false);
        site_add_formula(job.arena, site, never);
        Str formula = unit->language->encode(job.arena, site, never, false);
        array_push(job.arena, &settings, (TrialSetting){site->id, WIRE_FORMULA, formula});
    }
    assert_int_equal(settings.count, 1);
    return settings;
}

static int open_job(const char *arguments) {
    memset(&job, 0, sizeof job);
    Arena *arena = job.arena = arena_new();
    job.folder = folder_new(arena);
    const char *root = project_copy("trials", job.folder, "copy");
    folder_put(arena, root, "site-packages/library.py", "import os\nimporter = os.getpid()\n");
    folder_put(arena, root, "darn.yml",
               format(arena, "sources: [lib.py]\ntests: {command: PYTHONPATH=%s/%s %s -m %s}\n",
                      root, "site-packages", release_paths(SYSTEM_PYTHON), arguments));
    assert_ok(config_load(arena, &(Flags){.folder = root}, &job.config));
    job.request = (EngineRequest){&job.config, .seed = 1, .jobs = 1, .started = clock_now()};
    assert_ok(stop_open(arena, &job.request.stop));
    assert_ok(engine_run_start(arena, &job.request, &job.engine));
    job.schema = mutant_schema_new(arena, job.engine.program.units);
    job.in_set_up = leave_out("in the set-up");
    job.in_test = leave_out("in the test");
    SwitchedRequest switched = {job.engine.session, job.engine.program.units,
                                .excluded = &job.engine.excluded, .lasting = arena};
    assert_ok(switched_build(&switched, arena, &job.schema, &job.build));
    return 0;
}

static int open_pytest(void **state) {
    (void)state;
    return open_job("pytest test_pytest.py");
}

static int open_unittest(void **state) {
    (void)state;
    return open_job("unittest test_unittest");
}

static int close_job(void **state) {
    (void)state;
    engine_run_close(&job.engine);
    stop_close(job.request.stop);
    folder_remove(job.folder);
    arena_free(job.arena);
    return 0;
}

static const Probe *probe_named(const char *name) {
    Probes probes = session_suite(job.engine.session)->probes;
    size_t at = 0;
    while (at < probes.count && !str_ends_with(str_of(probes.items[at].name), str_of(name)))
        at++;
    assert_true(at < probes.count);
    return &probes.items[at];
}

static Trial trial_of(const char *name, TrialSettings settings) {
    return (Trial){&job.build,        job.schema.sites.count,   settings,
                   probe_named(name), .step_limit = STEP_LIMIT, .seconds = 60};
}

static Outcome run_trial(Trial trial) {
    Outcome outcome;
    assert_ok(lane_run(session_lane(job.engine.session, 0), job.arena, &trial, false, &outcome));
    return outcome;
}

// Why the test failed, or "passed".
static const char *verdict_of(const char *name, TrialSettings settings) {
    Outcome outcome = run_trial(trial_of(name, settings));
    return outcome_succeeded(&outcome) ? "passed" : str_terminated(job.arena, outcome.output);
}

static void a_costly_set_up_is_kept_as_it_was_made(void **state) {
    (void)state;
    Trial covering = trial_of("test_database", unedited);
    covering.covers = true;
    Outcome first = run_trial(covering);
    for (size_t i = 0; i < REPEATS; i++) {
        assert_contains(verdict_of("test_database", job.in_test), "2 rows, 2 set-ups");
        assert_string_equal(verdict_of("test_database", unedited), "passed");
    }
    Outcome kept = run_trial(covering);
    assert_int_equal(kept.covered_count, first.covered_count);
    assert_int_equal(kept.steps, first.steps);
    // A candidate that the set-up runs gets one of its own.
    assert_contains(verdict_of("test_database", job.in_set_up), "1 rows, 3 set-ups");
    assert_contains(verdict_of("test_database", job.in_test), "2 rows, 4 set-ups");
}

static void the_tear_down_of_what_is_kept_can_fail_a_test(void **state) {
    (void)state;
    for (size_t i = 0; i < REPEATS; i++) {
        assert_string_equal(verdict_of("test_tear_down", unedited), "passed");
        assert_contains(verdict_of("test_tear_down", job.in_test), "in the tear-down");
    }
}

static void a_set_up_whose_files_change_is_made_again(void **state) {
    (void)state;
    assert_contains(verdict_of("test_file", unedited), ": a, 1 set-ups");
    for (size_t i = 0; i < REPEATS; i++)
        assert_contains(verdict_of("test_file", unedited), ": a, 2 set-ups");
    assert_contains(verdict_of("test_file", job.in_test), ": a, 2 set-ups");
    assert_contains(verdict_of("test_file", unedited), ": a, 3 set-ups");
}

static void a_set_up_with_a_socket_is_not_kept(void **state) {
    (void)state;
    assert_contains(verdict_of("test_socket", unedited), "1 set-ups");
    assert_contains(verdict_of("test_socket", unedited), "3 set-ups");
    assert_contains(verdict_of("test_socket", unedited), "4 set-ups");
}

static void hooks_marks_logs_and_warnings_work_as_under_pytest(void **state) {
    (void)state;
    for (size_t i = 0; i < REPEATS; i++) {
        assert_string_equal(verdict_of("test_hooked", unedited), "passed");
        assert_string_equal(verdict_of("test_logs", unedited), "passed");
        assert_string_equal(verdict_of("test_warns", unedited), "passed");
        assert_contains(verdict_of("test_warns", job.in_test), "deprecated");
        assert_string_equal(verdict_of("test_may_fail", job.in_set_up), "passed");
        assert_contains(verdict_of("test_may_fail", job.in_test), "AssertionError");
    }
}

static void a_fixture_works_again_after_running_out_of_steps(void **state) {
    (void)state;
    assert_int_equal(run_trial(trial_of("test_spins", job.in_test)).ending, ENDING_TIMEOUT);
    assert_string_equal(verdict_of("test_spins", unedited), "passed");
}

static void sleeps_are_skipped_and_count_towards_the_limit(void **state) {
    (void)state;
    Trial trial = trial_of("test_sleeps", job.in_test);
    trial.seconds = 3 * HOUR;
    Outcome outcome = run_trial(trial);
    if (!outcome_succeeded(&outcome))
        fail_msg("%.*s", STR_ARG(outcome.output));
    assert_true(outcome.seconds > 2 * HOUR - 1);
    trial.seconds = 1.5 * HOUR;
    assert_int_equal(run_trial(trial).ending, ENDING_TIMEOUT);
    assert_string_equal(verdict_of("test_real_clocks", unedited), "passed");
}

static void a_plain_run_sleeps(void **state) {
    (void)state;
    array_each (name, &job.engine.baseline.failing)
        assert_null(strstr(*name, "test_sleep_is_real"));
    assert_contains(verdict_of("test_sleep_is_real", unedited), "AssertionError");
}

static void a_candidate_s_own_load_has_one_test_until_another_is_wanted(void **state) {
    (void)state;
    Lane *lane = session_lane(job.engine.session, 0);
    Trial trial = trial_of("test_counts_its_neighbours", job.in_set_up);
    Outcome outcome;
    assert_ok(lane_load(lane, job.arena, &trial, &outcome));
    assert_ok(lane_run(lane, job.arena, &trial, true, &outcome));
    assert_contains(str_terminated(job.arena, outcome.output), "alone with [1]");
    Trial other = trial_of("test_logs", job.in_set_up);
    assert_ok(lane_run(lane, job.arena, &other, true, &outcome));
    assert_true(outcome_succeeded(&outcome));
    assert_ok(lane_run(lane, job.arena, &trial, true, &outcome));
    assert_contains(str_terminated(job.arena, outcome.output), "among others with [1]");
    assert_contains(verdict_of("test_counts_its_neighbours", unedited), "others with [1, 2]");
}

static void a_library_is_imported_once_for_later_loads(void **state) {
    (void)state;
    const char *importers[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        lane_release(session_lane(job.engine.session, 0));
        importers[i] = verdict_of("test_names_the_importer", unedited);
    }
    assert_contains(importers[1], "imported by");
    assert_string_equal(importers[1], importers[REPEATS - 1]);
}

static void a_worker_outlives_a_plain_run(void **state) {
    (void)state;
    Lane *lane = session_lane(job.engine.session, 0);
    PlainRun run = {.seconds = 60};
    array_push(job.arena, &run.probes, *probe_named("test_real_clocks"));
    Build plain = {0};
    for (int turn = 0; turn < 2; turn++) { // the first discards what earlier trials wrote
        assert_string_equal(verdict_of("test_logs", unedited), "passed");
        assert_ok(lane_build(lane, job.arena, &plain));
        assert_ok(lane_run_plain(lane, job.arena, &plain, &run, &(Reports){0}));
    }
    assert_non_null(lane->worker);
}

static void what_a_trial_assigns_in_a_library_is_put_back(void **state) {
    (void)state;
    assert_contains(verdict_of("test_assigns_in_a_library", job.in_test), "AssertionError");
    assert_string_equal(verdict_of("test_assigns_in_a_library", unedited), "passed");
}

#define SET_UP_TESTS                                                                               \
    cmocka_unit_test(a_costly_set_up_is_kept_as_it_was_made),                                      \
        cmocka_unit_test(the_tear_down_of_what_is_kept_can_fail_a_test),                           \
        cmocka_unit_test(a_set_up_whose_files_change_is_made_again),                               \
        cmocka_unit_test(a_set_up_with_a_socket_is_not_kept)

int main(void) {
    const struct CMUnitTest with_pytest[] = {
        SET_UP_TESTS,
        cmocka_unit_test(hooks_marks_logs_and_warnings_work_as_under_pytest),
        cmocka_unit_test(a_fixture_works_again_after_running_out_of_steps),
        cmocka_unit_test(sleeps_are_skipped_and_count_towards_the_limit),
        cmocka_unit_test(a_plain_run_sleeps),
        cmocka_unit_test(what_a_trial_assigns_in_a_library_is_put_back),
        cmocka_unit_test(a_worker_outlives_a_plain_run),
        cmocka_unit_test(a_candidate_s_own_load_has_one_test_until_another_is_wanted),
        cmocka_unit_test(a_library_is_imported_once_for_later_loads),
    };
    const struct CMUnitTest with_unittest[] = {SET_UP_TESTS};
    return cmocka_run_group_tests(with_pytest, open_pytest, close_job) +
           cmocka_run_group_tests(with_unittest, open_unittest, close_job);
}
