// A plain run of JavaScript tests. darn follows the test journal as it is written, and is the
// watchdog: when the runner hangs or dies, the test that was running takes the blame, and a new
// process runs those that are left. Tests that were running at once each get a run of their own.
#include "run/missing.h"
#include "run/runners/node/launch.h"

#include "run/node/steps.h"
#include "run/results/reports.h"
#include "run/results/test_journal.h"
#include "run/test_choice.h"

#include <string.h>

enum { SHOWN_LOG = 3000 };
enum { FIELD_INVOCATION, FIELD_PROJECT, FIELD_ENVIRONMENT, FIELD_FILE, FIELD_TITLE };

static const double grace_seconds = 0.5;      // for the runner to notice a timeout itself
static const double start_seconds = 120;      // for it to start, which may include a build
static const double pause_seconds = 30;       // between two tests
static const double ending_seconds = 10;      // for its teardown
static const double after_hang_seconds = 0.5; // the least for a test in a file where one has hung
static const double after_hang_factor = 10;   // times the slowest test that has ended

// A test, or a hook on its behalf, that has started.
typedef struct {
    Str key;
    double started, deadline;
    bool has_own_limit; // the runner fails it by the deadline
} Running;

typedef Array(Running) RunningTests;

typedef struct {
    Arena *arena;
    const Target *target;
    const PlainRun *run;
    LaunchSelection selection;
    TestJournal journal;
    const Box *box;

    Map hanging_files;
    Map scripts; // the files that are one test each, unless they do not load
    double slowest;
    Str log;       // of the last process
    bool is_apart; // the selection is one of several tests that were running at once

    // Of the process that is running; keys are empty when there is none.
    Str loading, file;
    RunningTests running;
    double deadline;
    bool is_finished;
    bool is_standby; // it is the standby, whose end is not waited for
} Watchdog;

static Str field_of(Str key, int field) {
    Str piece = {0};
    for (int i = 0; i <= field; i++)
        if (!str_next(&key, KEY_SEPARATOR, &piece))
            return STR("");
    return piece;
}

static bool is_file(Str key) {
    return key_of_file(key).size == key.size;
}

static bool holds(Str file, Str test) {
    return test.size > file.size && str_equal(key_of_file(test), file);
}

static Watchdog new_watchdog(Arena *arena, const Target *target, const Build *build,
                             const PlainRun *run) {
    return (Watchdog){arena, target, run, {.files = build->files}, {arena, holds}};
}

static const TestResult *result_of(const Watchdog *watchdog, Str key) {
    return map_get(&watchdog->journal.by_name, key);
}

static void record(Watchdog *watchdog, TestJournalEntry entry) {
    if (!result_of(watchdog, entry.name))
        array_push(watchdog->arena, &watchdog->selection.done, entry.name);
    test_journal_add(&watchdog->journal, &entry);
}

static bool is_strict(const TestJournalEntry *start) {
    return str_is(start->memo, "strict");
}

static double limit_for(const Watchdog *watchdog, const TestJournalEntry *entry) {
    double limit = watchdog->run->seconds;
    if (entry->number > 0 && watchdog->target->config->timeout <= 0)
        limit = MAX(entry->number + grace_seconds, is_strict(entry) ? 0 : limit);
    // One fault tends to hang many tests, and waiting for each in full would spend the budget.
    return map_get(&watchdog->hanging_files, key_of_file(entry->name))
               ? MIN(limit, MAX(plain_seconds_after_hang(watchdog->run, after_hang_seconds),
                                watchdog->slowest * after_hang_factor))
               : limit;
}

// Takes a test from those that run, with any hook that ran for a test which has its result. Gives
// the time at which it started, or 0.
static double stop_running(Watchdog *watchdog, Str key) {
    double started = 0;
    size_t kept = 0;
    array_each (test, &watchdog->running) {
        if (str_equal(test->key, key))
            started = test->started;
        else if (!result_of(watchdog, test->key))
            watchdog->running.items[kept++] = *test;
    }
    watchdog->running.count = kept;
    return started;
}

static double note_start(Watchdog *watchdog, const TestJournalEntry *entry) {
    double started = stop_running(watchdog, entry->name);
    double limit = limit_for(watchdog, entry);
    if (is_file(entry->name))
        map_add(watchdog->arena, &watchdog->scripts, entry->name);
    array_push(watchdog->arena, &watchdog->running,
               (Running){entry->name, started > 0 ? started : clock_now(), clock_now() + limit,
                         is_strict(entry) && entry->number > 0 && limit > entry->number});
    return limit;
}

// See TestChooser.
static void tell_watcher(const Watchdog *watchdog, const TestJournalEntry *entry) {
    Arena *arena = watchdog->arena;
    test_choice_note_count(arena, watchdog->box, watchdog->journal.results.count);
    if (!str_is(entry->event, "fail"))
        return;
    const char *title = str_terminated(arena, field_of(entry->name, FIELD_TITLE));
    test_choice_note_failure(
        arena, watchdog->box,
        (TestName){title, str_terminated(arena, field_of(entry->name, FIELD_FILE)), title});
}

static void note_result(Watchdog *watchdog, TestJournalEntry entry) {
    double started = stop_running(watchdog, entry.name);
    entry.number = started > 0 ? clock_now() - started : 0;
    record(watchdog, entry);
    watchdog->slowest = MAX(watchdog->slowest, entry.number);
    if (watchdog->run->probes.count == 0)
        tell_watcher(watchdog, &entry);
}

static bool has_all_results(const Watchdog *watchdog) {
    array_each (key, &watchdog->selection.only)
        if (!result_of(watchdog, *key))
            return false;
    return watchdog->selection.only.count > 0;
}

static void note_entry(Watchdog *watchdog, const TestJournalEntry *entry) {
    Str kind = entry->event;
    Str key = entry->name;
    double limit = MAX(watchdog->run->seconds, pause_seconds);
    if (str_is(kind, "start")) {
        limit = note_start(watchdog, entry);
    } else if (str_is_one_of(kind, "pass fail skip")) {
        note_result(watchdog, *entry);
    } else if (str_is(kind, "load")) {
        watchdog->loading = watchdog->file = key;
        limit *= 2; // it may have to be compiled first
    } else if (str_is(kind, "finish")) {
        watchdog->is_finished = true;
        limit = ending_seconds;
    } else {
        watchdog->loading = (Str){0};
        if (str_is(kind, "unloaded")) {
            record(watchdog, *entry);
            map_put(watchdog->arena, &watchdog->scripts, key, NULL);
        }
        if (str_is(kind, "close")) {
            array_push(watchdog->arena, &watchdog->selection.done, key);
            watchdog->file = (Str){0};
            watchdog->running.count = 0;
            watchdog->is_finished |= watchdog->is_standby && has_all_results(watchdog);
        }
    }
    watchdog->deadline = clock_now() + limit;
    array_each (test, &watchdog->running)
        watchdog->deadline = MAX(watchdog->deadline, test->deadline);
}

static Transfer follow(Watchdog *watchdog, Service *service) {
    while (!(watchdog->is_standby && watchdog->is_finished)) {
        TestJournalEntry entry;
        Transfer transfer =
            test_journal_receive(watchdog->arena, service, watchdog->deadline, &entry);
        if (transfer != TRANSFER_DONE)
            return transfer;
        double lag = service_lag(service, watchdog->deadline);
        array_each (test, &watchdog->running)
            test->started += lag;
        note_entry(watchdog, &entry);
    }
    return TRANSFER_DONE;
}

// The entry that the runner could not write.
static TestJournalEntry blame_of(const Running *test, bool has_hung) {
    const char *event = !has_hung ? "crash" : test->has_own_limit ? "runner-timeout" : "timeout";
    return (TestJournalEntry){str_of(event), test->key,
                              MIN(clock_now(), test->deadline) - test->started,
                              has_hung ? STR("") : STR("the process ended during this test")};
}

static void blame(Watchdog *watchdog, bool has_hung, bool has_progressed) {
    Str file = watchdog->loading.size || has_progressed ? watchdog->loading : watchdog->file;
    if (watchdog->running.count) {
        const Running *test = &array_last(&watchdog->running);
        record(watchdog, blame_of(test, has_hung));
        if (has_hung)
            map_put(watchdog->arena, &watchdog->hanging_files, key_of_file(test->key), watchdog);
    } else if (file.size) {
        Str why = has_hung             ? STR("it did not finish loading")
                  : watchdog->log.size ? watchdog->log
                                       : STR("the process ended while it loaded");
        record(watchdog, (TestJournalEntry){has_hung ? STR("timeout") : STR("fail"), file, 0, why,
                                            STR(TEST_JOURNAL_FILE_MEMO)});
    }
}

// The standby's service, once it has been told to run; otherwise NULL.
static Service *wake_standby(Watchdog *watchdog, Box *box, size_t invocation) {
    Standby *standby = watchdog->run->standby;
    if (!standby || standby->is_spent)
        return NULL;
    standby->is_spent = true;
    if (invocation == 0 &&
        launch_wake(watchdog->arena, watchdog->target, box, &watchdog->selection, standby->service))
        return standby->service;
    service_close(standby->service);
    standby->service = NULL;
    return NULL;
}

static Error *run_invocation(Watchdog *watchdog, Box *box, size_t invocation);

// When none of the tests that were running fails alone, the last to start takes the blame.
static Error *run_apart(Watchdog *watchdog, Box *box, size_t invocation, bool has_hung) {
    RunningTests tests = watchdog->running;
    TestJournalEntry together = blame_of(&array_last(&tests), has_hung);
    LaunchSelection whole = watchdog->selection;
    bool has_failure = false;
    watchdog->is_apart = true;
    if (has_hung)
        map_put(watchdog->arena, &watchdog->hanging_files, key_of_file(tests.items->key), watchdog);
    array_each (test, &tests) {
        watchdog->selection.only = (Strs){&test->key, 1};
        watchdog->selection.done = (Strs){0};
        TRY(run_invocation(watchdog, box, invocation));
        const TestResult *result = result_of(watchdog, test->key);
        has_failure |= result && test_result_is_failure(result);
        array_push(watchdog->arena, &whole.done, test->key);
    }
    watchdog->selection = whole;
    watchdog->is_apart = false;
    if (!has_failure)
        record(watchdog, together);
    return NULL;
}

static Error *run_invocation(Watchdog *watchdog, Box *box, size_t invocation) {
    for (;;) {
        size_t done = watchdog->selection.done.count;
        Service *service = wake_standby(watchdog, box, invocation);
        watchdog->is_standby = service != NULL;
        if (!service)
            TRY(launch_plain(watchdog->arena, watchdog->target, box, invocation,
                             &watchdog->selection, &service));
        watchdog->loading = watchdog->file = (Str){0};
        watchdog->running = (RunningTests){0};
        watchdog->is_finished = false;
        watchdog->deadline = clock_now() + start_seconds;
        Transfer transfer = follow(watchdog, service);
        if (watchdog->is_standby && watchdog->is_finished)
            return NULL;
        watchdog->log = str_tail(str_trim(service_log(service, watchdog->arena)), SHOWN_LOG);
        service_close(service);
        if (watchdog->is_standby)
            watchdog->run->standby->service = NULL;
        if (transfer == TRANSFER_STOPPED)
            return reports_stopped(watchdog->arena);
        if (watchdog->is_finished)
            return NULL;
        bool has_hung = transfer == TRANSFER_TIMEOUT;
        if (watchdog->running.count > 1 && !watchdog->is_apart) {
            TRY(run_apart(watchdog, box, invocation, has_hung));
            continue;
        }
        blame(watchdog, has_hung, watchdog->selection.done.count > done);
        if (watchdog->is_apart && has_all_results(watchdog))
            return NULL;
        // A standby ends itself when it has loaded code that has changed since.
        if (watchdog->selection.done.count == done && !watchdog->is_standby)
            return error_new(watchdog->arena, ERROR_PROJECT,
                             "correct this, so that the tests run by hand, as with `npm test`",
                             "%s could not run the tests:\n%.*s", watchdog->target->title,
                             STR_ARG(watchdog->log));
    }
}

static Error *run_invocations(Watchdog *watchdog, Box *box) {
    watchdog->box = box;
    const NodeInvocations *invocations = invocations_of(watchdog->target);
    for (size_t i = 0; i < invocations->count; i++) {
        bool is_wanted = watchdog->selection.only.count == 0;
        array_each (key, &watchdog->selection.only)
            is_wanted |= strtoul(key->data, NULL, 10) == i;
        if (is_wanted)
            TRY(run_invocation(watchdog, box, i));
    }
    return NULL;
}

static void add_report(const Watchdog *watchdog, Probe probe, const TestResult *result,
                       Reports *reports) {
    if (result)
        reports_add(watchdog->arena, watchdog->run, (Report){probe, test_journal_outcome(result)},
                    result->kind == RESULT_SKIP, reports);
}

static const char *name_of(Arena *arena, Str key, Map *taken) {
    Buffer name = {.arena = arena};
    if (field_of(key, FIELD_PROJECT).size)
        buffer_format(&name, "[%.*s] ", STR_ARG(field_of(key, FIELD_PROJECT)));
    buffer_add(&name, field_of(key, FIELD_FILE));
    if (!is_file(key))
        buffer_format(&name, " > %.*s", STR_ARG(field_of(key, FIELD_TITLE)));
    // Two invocations may run the same test.
    if (!map_add(arena, taken, buffer_str(&name)))
        buffer_format(&name, " (run %lu)", strtoul(key.data, NULL, 10) + 1);
    return buffer_str(&name).data;
}

static bool is_listed(const Watchdog *watchdog, const TestResult *result) {
    Str file = field_of(result->name, FIELD_FILE);
    return !is_file(result->name) ||
           reports_want(watchdog->target->config, str_terminated(watchdog->arena, file));
}

static Error *report_all(const Watchdog *watchdog, Reports *reports) {
    Arena *arena = watchdog->arena;
    Map names = {0};
    Map files = {0};
    Strs failing = {0};
    array_each (each, &watchdog->journal.results) {
        const TestResult *result = *each;
        if (!is_listed(watchdog, result))
            continue;
        Probe probe = {name_of(arena, result->name, &names), result->name,
                       .file = str_terminated(arena, field_of(result->name, FIELD_FILE)),
                       .title = str_terminated(arena, field_of(result->name, FIELD_TITLE))};
        add_report(watchdog, probe, result, reports);
        if (test_result_is_failure(result) && map_add(arena, &files, key_of_file(result->name)))
            array_push(arena, &failing, key_of_file(result->name));
    }
    if (failing.count == 0)
        array_push(arena, &failing, key_of_file(array_last(reports).probe.input));
    return launch_note_failing(arena, watchdog->target, failing);
}

static bool has_run_tests(const Watchdog *watchdog) {
    array_each (result, &watchdog->journal.results)
        if (is_file((*result)->name)
                ? map_get(&watchdog->scripts, (*result)->name) && is_listed(watchdog, *result)
                : (*result)->kind != RESULT_SKIP)
            return true;
    return false;
}

static const char *remedy_for_loading(Arena *arena, Str failure) {
    Missing missing = missing_dependency(arena, failure);
    return missing.kind ? missing_remedy(arena, missing)
                        : "correct that error; darn repairs only code that loads";
}

static Error *nothing_ran(const Watchdog *watchdog) {
    const char *title = watchdog->target->title;
    array_each (each, &watchdog->journal.results) {
        const TestResult *result = *each;
        if (is_file(result->name) && test_result_is_failure(result))
            return error_new(watchdog->arena, ERROR_PROJECT,
                             remedy_for_loading(watchdog->arena, result->message),
                             "%s could not load %.*s:\n%.*s", title,
                             STR_ARG(field_of(result->name, FIELD_FILE)), STR_ARG(result->message));
    }
    if (watchdog->target->config->test_patterns.count)
        return error_new(watchdog->arena, ERROR_PROJECT,
                         "give --test a part of a test's name or file, as plain text",
                         "%s found no tests that match --test", title);
    return error_new(
        watchdog->arena, ERROR_PROJECT, "add a failing test, or check the runner's configuration",
        "%s found no tests%s%.*s", title, watchdog->log.size ? ":\n" : "", STR_ARG(watchdog->log));
}

static Error *run_runners(Arena *arena, const Target *target, Box *box, const Build *build,
                          const PlainRun *run, Reports *reports) {
    Watchdog watchdog = new_watchdog(arena, target, build, run);
    array_each (probe, &run->probes)
        if (!probe->is_plain_only)
            array_push(arena, &watchdog.selection.only, str_copy(arena, probe->input));
    if (run->probes.count && watchdog.selection.only.count == 0)
        return NULL;
    watchdog.selection.guesses = run->probes.count == 0 && target->config->test_patterns.count;
    watchdog.selection.is_selective = run->is_selective || target->guesses_tests;
    TRY(run_invocations(&watchdog, box));
    array_each (probe, &run->probes)
        if (!probe->is_plain_only)
            add_report(&watchdog, *probe,
                       test_journal_find(&watchdog.journal, probe->input, is_file(probe->input)),
                       reports);
    if (run->probes.count)
        return NULL;
    // A title may be put together at run time, and then no file holds it.
    if (watchdog.selection.guesses && !target->guesses_tests && !has_run_tests(&watchdog)) {
        watchdog = new_watchdog(arena, target, build, run);
        TRY(run_invocations(&watchdog, box));
    }
    return has_run_tests(&watchdog) ? report_all(&watchdog, reports) : nothing_ran(&watchdog);
}

Error *node_run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                      const PlainRun *run, Reports *reports) {
    Reports steps = {0};
    TRY(steps_run(arena, target, box, run, true, &steps));
    Error *error = run_runners(arena, target, box, build, run, reports);
    if (error && !(error->kind == ERROR_PROJECT && target->config->test_patterns.count))
        return error;
    TRY(steps_run(arena, target, box, run, false, &steps));
    array_append(arena, reports, steps);
    // --test may match only a step.
    return steps.count ? NULL : error;
}
