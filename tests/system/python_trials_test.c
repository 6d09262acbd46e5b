// What a trial of a Python test is spared, and that its verdict stays the same.
#include "lang/language.h"
#include "lang/make.h"
#include "support/trial_job.h"

#include <string.h>

enum { STEP_LIMIT = 10000, REPEATS = 4, HOUR = 3600 };

// One job on tests/projects/trials, which the tests of a group share.
static TrialJob job;
// Each leaves out the statement of lib.py with that comment.
static TrialSettings in_set_up, in_test;
static const TrialSettings unedited;

static TrialSettings leave_out(const char *comment) {
    const Node *statement = trial_job_marked(&job, comment).items[0];
    const Unit *unit = statement->unit;
    Site *site = mutant_schema_find(&job.schema, statement, SITE_STATEMENT);
    const Node *never = make_boolean((Maker){job.arena, unit}, false);
    site_add_formula(job.arena, site, never);
    Str formula = unit->language->encode(job.arena, site, never, false);
    TrialSettings settings = {0};
    array_push(job.arena, &settings, (TrialSetting){site->id, WIRE_FORMULA, formula});
    return settings;
}

static int open_job(const char *arguments) {
    trial_job_open(&job);
    Arena *arena = job.arena;
    const char *root = project_copy("trials", job.folder, "copy");
    folder_put(arena, root, "site-packages/library.py", "import os\nimporter = os.getpid()\n");
    folder_put(arena, root, "darn.yml",
               format(arena, "sources: [lib.py]\ntests: {command: PYTHONPATH=%s/%s %s -m %s}\n",
                      root, "site-packages", release_paths(SYSTEM_PYTHON), arguments));
    trial_job_start(&job, root);
    in_set_up = leave_out("in the set-up");
    in_test = leave_out("in the test");
    trial_job_build(&job);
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
    trial_job_close(&job);
    return 0;
}

static Trial trial_of(const char *name, TrialSettings settings) {
    return (Trial){&job.build,
                   job.schema.sites.count,
                   settings,
                   trial_job_probe(&job, name),
                   .step_limit = STEP_LIMIT,
                   .seconds = 60};
}

// Why the test failed, or "passed".
static const char *verdict_of(const char *name, TrialSettings settings) {
    Outcome outcome = trial_job_run(&job, trial_of(name, settings), false);
    return outcome_succeeded(&outcome) ? "passed" : str_terminated(job.arena, outcome.output);
}

static void a_costly_set_up_is_kept_as_it_was_made(void **state) {
    (void)state;
    Trial covering = trial_of("test_database", unedited);
    covering.covers = true;
    Outcome first = trial_job_run(&job, covering, false);
    for (size_t i = 0; i < REPEATS; i++) {
        assert_contains(verdict_of("test_database", in_test), "2 rows, 2 set-ups");
        assert_string_equal(verdict_of("test_database", unedited), "passed");
    }
    Outcome kept = trial_job_run(&job, covering, false);
    assert_int_equal(kept.covered_count, first.covered_count);
    assert_int_equal(kept.steps, first.steps);
    // A candidate that the set-up runs gets one of its own.
    assert_contains(verdict_of("test_database", in_set_up), "1 rows, 3 set-ups");
    assert_contains(verdict_of("test_database", in_test), "2 rows, 4 set-ups");
}

static void the_tear_down_of_what_is_kept_can_fail_a_test(void **state) {
    (void)state;
    for (size_t i = 0; i < REPEATS; i++) {
        assert_string_equal(verdict_of("test_tear_down", unedited), "passed");
        assert_contains(verdict_of("test_tear_down", in_test), "in the tear-down");
    }
}

static void a_set_up_whose_files_change_is_made_again(void **state) {
    (void)state;
    assert_contains(verdict_of("test_file", unedited), ": a, 1 set-ups");
    for (size_t i = 0; i < REPEATS; i++)
        assert_contains(verdict_of("test_file", unedited), ": a, 2 set-ups");
    assert_contains(verdict_of("test_file", in_test), ": a, 2 set-ups");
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
        assert_contains(verdict_of("test_warns", in_test), "deprecated");
        assert_string_equal(verdict_of("test_may_fail", in_set_up), "passed");
        assert_contains(verdict_of("test_may_fail", in_test), "AssertionError");
    }
}

static void a_fixture_works_again_after_running_out_of_steps(void **state) {
    (void)state;
    assert_int_equal(trial_job_run(&job, trial_of("test_spins", in_test), false).ending,
                     ENDING_TIMEOUT);
    assert_string_equal(verdict_of("test_spins", unedited), "passed");
}

static void sleeps_are_skipped_and_count_towards_the_limit(void **state) {
    (void)state;
    Trial trial = trial_of("test_sleeps", in_test);
    trial.seconds = 3 * HOUR;
    Outcome outcome = trial_job_run(&job, trial, false);
    if (!outcome_succeeded(&outcome))
        fail_msg("%.*s", STR_ARG(outcome.output));
    assert_true(outcome.seconds > 2 * HOUR - 1);
    trial.seconds = 1.5 * HOUR;
    assert_int_equal(trial_job_run(&job, trial, false).ending, ENDING_TIMEOUT);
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
    Trial trial = trial_of("test_counts_its_neighbours", in_set_up);
    Outcome outcome;
    assert_ok(lane_load(lane, job.arena, &trial, &outcome));
    assert_ok(lane_run(lane, job.arena, &trial, true, &outcome));
    assert_contains(str_terminated(job.arena, outcome.output), "alone with [1]");
    Trial other = trial_of("test_logs", in_set_up);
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
    array_push(job.arena, &run.probes, *trial_job_probe(&job, "test_real_clocks"));
    Build plain = {0};
    for (int turn = 0; turn < 2; turn++) { // the first discards what earlier trials wrote
        assert_string_equal(verdict_of("test_real_clocks", unedited), "passed"); // with tmp_path
        assert_ok(lane_build(lane, job.arena, &plain));
        assert_ok(lane_run_plain(lane, job.arena, &plain, &run, &(Reports){0}));
    }
    assert_non_null(lane->worker);
}

static void what_a_trial_assigns_in_a_library_is_put_back(void **state) {
    (void)state;
    assert_contains(verdict_of("test_assigns_in_a_library", in_test), "AssertionError");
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
