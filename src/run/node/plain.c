// A plain run of JavaScript tests. darn follows the events of runtime/node/journal.cjs and is the
// watchdog: when the runner hangs or dies, the test that was running takes the blame, and a new
// process runs those that are left. Tests that were running at once each get a run of their own.
#include "run/missing.h"
#include "run/node/launch.h"

#include "base/map.h"
#include "run/node/steps.h"

#include <json-c/json.h>
#include <signal.h>
#include <string.h>

enum { LARGEST_EVENT = 1 << 20, SHOWN_LOG = 3000 };
enum { FIELD_INVOCATION, FIELD_PROJECT, FIELD_ENVIRONMENT, FIELD_FILE, FIELD_TITLE };

static const double grace_seconds = 0.5;  // for the runner to notice a timeout itself
static const double start_seconds = 120;  // for it to start, which may include a build
static const double pause_seconds = 30;   // between two tests
static const double ending_seconds = 10;  // for its teardown
static const double glance_seconds = 0.5; // the least for a test in a file where one has hung
static const double glance_factor = 10;   // times the slowest test that has ended

typedef struct {
    Str key;
    Outcome outcome;
    bool is_skipped;
} Result;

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
    Selection selection;
    Array(Result *) results;
    Map by_key;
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
    bool is_hasty; // its end is not waited for
} Session;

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

// A later word on a test takes the place of an earlier one.
static Result *record(Session *session, Str key, Outcome outcome) {
    Result *result = map_get(&session->by_key, key);
    if (!result) {
        result = NEW(session->arena, Result);
        map_put(session->arena, &session->by_key, key, result);
        array_push(session->arena, &session->results, result);
        array_push(session->arena, &session->selection.done, key);
    }
    outcome.seconds = outcome.seconds > 0 ? outcome.seconds : result->outcome.seconds;
    *result = (Result){key, outcome};
    return result;
}

typedef struct {
    Str kind, key, text;
    double own_seconds; // the runner's limit, or 0
    bool is_strict;     // the runner fails whatever passes it, even code that blocks
} Event;

static double limit_for(const Session *session, const Event *event) {
    double limit = session->run->seconds;
    if (event->own_seconds > 0 && session->target->config->timeout <= 0)
        limit = MAX(event->own_seconds + grace_seconds, event->is_strict ? 0 : limit);
    // One fault tends to hang many tests, and waiting for each in full would spend the budget.
    return map_get(&session->hanging_files, key_of_file(event->key))
               ? MIN(limit, MAX(plain_glance(session->run, glance_seconds),
                                session->slowest * glance_factor))
               : limit;
}

// Takes a test from those that run, with any hook that ran for a test which has its result. Gives
// the time at which it started, or 0.
static double stop_running(Session *session, Str key) {
    double started = 0;
    size_t kept = 0;
    array_each (test, &session->running) {
        if (str_equal(test->key, key))
            started = test->started;
        else if (!map_get(&session->by_key, test->key))
            session->running.items[kept++] = *test;
    }
    session->running.count = kept;
    return started;
}

static double note_start(Session *session, const Event *event) {
    double started = stop_running(session, event->key);
    double limit = limit_for(session, event);
    if (is_file(event->key))
        map_add(session->arena, &session->scripts, event->key);
    array_push(session->arena, &session->running,
               (Running){event->key, started > 0 ? started : clock_now(), clock_now() + limit,
                         event->is_strict && event->own_seconds > 0 && limit > event->own_seconds});
    return limit;
}

static void note_result(Session *session, const Event *event) {
    double started = stop_running(session, event->key);
    Outcome outcome = {ENDING_EXIT, str_is(event->kind, "fail"), .output = event->text,
                       .seconds = started > 0 ? clock_now() - started : 0};
    record(session, event->key, outcome)->is_skipped = str_is(event->kind, "skip");
    session->slowest = MAX(session->slowest, outcome.seconds);
}

static bool has_all_results(const Session *session) {
    array_each (key, &session->selection.only)
        if (!map_get(&session->by_key, *key))
            return false;
    return session->selection.only.count > 0;
}

static void note_event(Session *session, const Event *event) {
    Str kind = event->kind;
    Str key = event->key;
    double limit = MAX(session->run->seconds, pause_seconds);
    if (str_is(kind, "start")) {
        limit = note_start(session, event);
    } else if (str_is_one_of(kind, "pass fail skip")) {
        note_result(session, event);
    } else if (str_is(kind, "load")) {
        session->loading = session->file = key;
        limit *= 2; // it may have to be compiled first
    } else if (str_is(kind, "finish")) {
        session->is_finished = true;
        limit = ending_seconds;
    } else {
        session->loading = (Str){0};
        if (str_is(kind, "broken")) {
            record(session, key, (Outcome){ENDING_EXIT, 1, .output = event->text});
            map_put(session->arena, &session->scripts, key, NULL);
        }
        if (str_is(kind, "close")) {
            array_push(session->arena, &session->selection.done, key);
            session->file = (Str){0};
            session->running.count = 0;
            session->is_finished |= session->is_hasty && has_all_results(session);
        }
    }
    session->deadline = clock_now() + limit;
    array_each (test, &session->running)
        session->deadline = MAX(session->deadline, test->deadline);
}

static Str text_at(Arena *arena, json_object *event, const char *name) {
    return str_copy(arena, str_of(json_object_object_get(event, name)
                                      ? json_object_get_string(json_object_object_get(event, name))
                                      : ""));
}

static Event event_of(Arena *arena, const char *text) {
    json_object *json = json_tokener_parse(text);
    Event event = {text_at(arena, json, "kind"), text_at(arena, json, "key"),
                   text_at(arena, json, "text"),
                   json_object_get_double(json_object_object_get(json, "milliseconds")) / 1000,
                   json_object_get_boolean(json_object_object_get(json, "isStrict"))};
    json_object_put(json);
    return event;
}

static Transfer follow(Session *session, Service *service) {
    Arena *arena = session->arena;
    while (!(session->is_hasty && session->is_finished)) {
        uint32_t size = 0;
        Transfer transfer = service_receive(service, &size, sizeof size, session->deadline);
        if (transfer != TRANSFER_DONE || size > LARGEST_EVENT)
            return transfer == TRANSFER_DONE ? TRANSFER_ENDED : transfer;
        char *text = NEW_ARRAY(arena, char, size + 1);
        transfer = service_receive(service, text, size, session->deadline);
        if (transfer != TRANSFER_DONE)
            return transfer;
        double lag = service_lag(service, session->deadline);
        array_each (test, &session->running)
            test->started += lag;
        Event event = event_of(arena, text);
        note_event(session, &event);
    }
    return TRANSFER_DONE;
}

static Str end_of_log(Str log) {
    log = str_trim(log);
    return str_from(log, log.size - MIN(log.size, SHOWN_LOG));
}

static bool has_passed(const Result *result) {
    return result->outcome.ending == ENDING_EXIT && result->outcome.code == 0;
}

static Outcome outcome_of_blame(const Running *test, bool has_hung) {
    Outcome died = {ENDING_SIGNAL, SIGKILL, .output = STR("the process ended during this test")};
    Outcome outcome =
        has_hung ? (Outcome){ENDING_TIMEOUT, .is_past_own_limit = test->has_own_limit} : died;
    outcome.seconds = MIN(clock_now(), test->deadline) - test->started;
    return outcome;
}

static void blame(Session *session, bool has_hung, bool has_progressed) {
    Str file = session->loading.size || has_progressed ? session->loading : session->file;
    if (session->running.count) {
        const Running *test = &array_last(&session->running);
        record(session, test->key, outcome_of_blame(test, has_hung));
        if (has_hung)
            map_put(session->arena, &session->hanging_files, key_of_file(test->key), session);
    } else if (file.size) {
        Str why = has_hung            ? STR("it did not finish loading")
                  : session->log.size ? session->log
                                      : STR("the process ended while it loaded");
        record(session, file, (Outcome){has_hung ? ENDING_TIMEOUT : ENDING_EXIT, 1, .output = why});
    }
}

// The standby's service, once it has been told to run; otherwise NULL.
static Service *wake_standby(Session *session, Box *box, size_t invocation) {
    Standby *standby = session->run->standby;
    if (!standby || standby->is_spent)
        return NULL;
    standby->is_spent = true;
    if (invocation == 0 &&
        launch_wake(session->arena, session->target, box, &session->selection, standby->service))
        return standby->service;
    service_close(standby->service);
    standby->service = NULL;
    return NULL;
}

static Error *run_invocation(Session *session, Box *box, size_t invocation);

// When none of the tests that were running fails alone, the last to start takes the blame.
static Error *run_apart(Session *session, Box *box, size_t invocation, bool has_hung) {
    RunningTests tests = session->running;
    Outcome together = outcome_of_blame(&array_last(&tests), has_hung);
    Selection whole = session->selection;
    bool has_failure = false;
    session->is_apart = true;
    if (has_hung)
        map_put(session->arena, &session->hanging_files, key_of_file(tests.items->key), session);
    array_each (test, &tests) {
        session->selection.only = (Strs){&test->key, 1};
        session->selection.done = (Strs){0};
        TRY(run_invocation(session, box, invocation));
        const Result *result = map_get(&session->by_key, test->key);
        has_failure |= result && !has_passed(result);
        array_push(session->arena, &whole.done, test->key);
    }
    session->selection = whole;
    session->is_apart = false;
    if (!has_failure)
        record(session, array_last(&tests).key, together);
    return NULL;
}

static Error *run_invocation(Session *session, Box *box, size_t invocation) {
    for (;;) {
        size_t done = session->selection.done.count;
        Service *service = wake_standby(session, box, invocation);
        session->is_hasty = service != NULL;
        if (!service)
            TRY(launch_plain(session->arena, session->target, box, invocation, &session->selection,
                             &service));
        session->loading = session->file = (Str){0};
        session->running = (RunningTests){0};
        session->is_finished = false;
        session->deadline = clock_now() + start_seconds;
        Transfer transfer = follow(session, service);
        if (session->is_hasty && session->is_finished)
            return NULL;
        session->log = end_of_log(service_log(service, session->arena));
        service_close(service);
        if (session->is_hasty)
            session->run->standby->service = NULL;
        if (transfer == TRANSFER_STOPPED)
            return error_new(session->arena, ERROR_STOPPED, "give it a larger --budget",
                             "darn was stopped while the tests ran");
        if (session->is_finished)
            return NULL;
        bool has_hung = transfer == TRANSFER_TIMEOUT;
        if (session->running.count > 1 && !session->is_apart) {
            TRY(run_apart(session, box, invocation, has_hung));
            continue;
        }
        blame(session, has_hung, session->selection.done.count > done);
        if (session->is_apart && has_all_results(session))
            return NULL;
        // A standby ends itself when it has loaded code that has changed since.
        if (session->selection.done.count == done && !session->is_hasty)
            return error_new(session->arena, ERROR_PROJECT,
                             "correct this, so that the tests run by hand, as with `npm test`",
                             "%s could not run the tests:\n%.*s", session->target->title,
                             STR_ARG(session->log));
    }
}

static Error *run_invocations(Session *session, Box *box) {
    const Invocations *invocations = session->target->state;
    for (size_t i = 0; i < invocations->count; i++) {
        bool is_wanted = session->selection.only.count == 0;
        array_each (key, &session->selection.only)
            is_wanted |= strtoul(key->data, NULL, 10) == i;
        if (is_wanted)
            TRY(run_invocation(session, box, i));
    }
    return NULL;
}

// A file that did not load at first passes when it loads, and none of its tests fails.
static const Result *result_for(const Session *session, Str key) {
    const Result *own = map_get(&session->by_key, key);
    own = own ? own : map_get(&session->by_key, key_of_file(key));
    if (own || !is_file(key))
        return own;
    array_each (result, &session->results)
        if (str_starts_with((*result)->key, key) && !(*result)->is_skipped &&
            (!own || has_passed(own)))
            own = *result;
    return own;
}

static void add_report(const Session *session, Probe probe, const Result *result,
                       Reports *reports) {
    if (!result->is_skipped)
        array_push(session->arena, reports, (Report){probe, result->outcome});
    else if (session->run->skipped)
        array_push(session->arena, session->run->skipped, (Report){probe, result->outcome});
}

static void report_chosen(const Session *session, Reports *reports) {
    array_each (probe, &session->run->probes) {
        const Result *result = probe->is_plain_only ? NULL : result_for(session, probe->input);
        if (result)
            add_report(session, *probe, result, reports);
    }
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

static bool is_listed(const Session *session, const Result *result) {
    const Strings *patterns = &session->target->config->test_patterns;
    bool is_named = patterns->count == 0 || !is_file(result->key);
    array_each (pattern, patterns)
        is_named |= str_contains(field_of(result->key, FIELD_FILE), str_of(*pattern));
    return is_named;
}

static Error *report_all(const Session *session, Reports *reports) {
    Arena *arena = session->arena;
    Map names = {0};
    Map files = {0};
    Strs failing = {0};
    array_each (each, &session->results) {
        const Result *result = *each;
        if (!is_listed(session, result))
            continue;
        Probe probe = {name_of(arena, result->key, &names), result->key,
                       .file = str_terminated(arena, field_of(result->key, FIELD_FILE)),
                       .title = str_terminated(arena, field_of(result->key, FIELD_TITLE))};
        add_report(session, probe, result, reports);
        if (!has_passed(result) && map_add(arena, &files, key_of_file(result->key)))
            array_push(arena, &failing, key_of_file(result->key));
    }
    if (failing.count == 0)
        array_push(arena, &failing, key_of_file(array_last(reports).probe.input));
    return launch_note_failing(arena, session->target, failing);
}

static bool has_run_tests(const Session *session) {
    array_each (result, &session->results)
        if (is_file((*result)->key)
                ? map_get(&session->scripts, (*result)->key) && is_listed(session, *result)
                : !(*result)->is_skipped)
            return true;
    return false;
}

static const char *remedy_for_loading(Arena *arena, Str failure) {
    Missing missing = missing_dependency(arena, failure);
    return missing.kind ? missing_remedy(arena, missing)
                        : "correct that error; darn repairs only code that loads";
}

static Error *nothing_ran(const Session *session) {
    const char *title = session->target->title;
    array_each (each, &session->results) {
        const Result *result = *each;
        if (is_file(result->key) && !has_passed(result))
            return error_new(session->arena, ERROR_PROJECT,
                             remedy_for_loading(session->arena, result->outcome.output),
                             "%s could not load %.*s:\n%.*s", title,
                             STR_ARG(field_of(result->key, FIELD_FILE)),
                             STR_ARG(result->outcome.output));
    }
    if (session->target->config->test_patterns.count)
        return error_new(session->arena, ERROR_PROJECT,
                         "give --test a part of a test's name or file, as plain text",
                         "%s found no tests that match --test", title);
    return error_new(
        session->arena, ERROR_PROJECT, "add a failing test, or check the runner's configuration",
        "%s found no tests%s%.*s", title, session->log.size ? ":\n" : "", STR_ARG(session->log));
}

static Error *run_runners(Arena *arena, const Target *target, Box *box, const Build *build,
                          const PlainRun *run, Reports *reports) {
    Session session = {arena, target, run, {.files = build->files}};
    array_each (probe, &run->probes)
        if (!probe->is_plain_only)
            array_push(arena, &session.selection.only, str_copy(arena, probe->input));
    if (run->probes.count && session.selection.only.count == 0)
        return NULL;
    session.selection.guesses = run->probes.count == 0 && target->config->test_patterns.count;
    TRY(run_invocations(&session, box));
    if (run->probes.count) {
        report_chosen(&session, reports);
        return NULL;
    }
    // A title may be put together at run time, and then no file holds it.
    if (session.selection.guesses && !has_run_tests(&session)) {
        session = (Session){arena, target, run, {.files = build->files}};
        TRY(run_invocations(&session, box));
    }
    return has_run_tests(&session) ? report_all(&session, reports) : nothing_ran(&session);
}

Error *node_run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                      const PlainRun *run, Reports *reports) {
    Reports steps = {0};
    TRY(steps_run(arena, target, box, run, true, &steps));
    Error *error = run_runners(arena, target, box, build, run, reports);
    if (error && !(error->kind == ERROR_PROJECT && target->config->test_patterns.count))
        return error;
    TRY(steps_run(arena, target, box, run, false, &steps));
    array_each (report, &steps)
        array_push(arena, reports, *report);
    // --test may match only a step.
    return steps.count ? NULL : error;
}
