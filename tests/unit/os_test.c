// Stops, threads and libraries.
#include "os/library.h"
#include "os/stop.h"
#include "os/thread.h"
#include "support/folder.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

static void a_stop_is_due_by_deadline_or_signal(void **state) {
    (void)state;
    Arena *arena = arena_new();
    Stop *stop = NULL;
    assert_ok(stop_open(arena, &stop));
    assert_true(isinf(stop_seconds_left(stop)));
    stop_set_deadline(stop, clock_now());
    assert_true(stop_is_due(stop) && stop_seconds_left(stop) == 0);
    assert_string_equal(stop_error(stop, arena)->message, "the time budget ran out");
    stop_set_deadline(stop, INFINITY);
    stop_on_signals(stop);
    raise(SIGPIPE);
    assert_false(stop_is_due(stop));
    raise(SIGTERM);
    stop_set_deadline(stop, INFINITY);
    assert_true(stop_is_due(stop));
    assert_int_equal(stop_signal(stop), SIGTERM);
    assert_int_equal(stop_error(stop, arena)->kind, ERROR_STOPPED);
    stop_close(stop);
    arena_free(arena);
}

enum { LANES = 3, TASKS = 1000 };

typedef struct {
    pthread_t caller;
    pthread_barrier_t all_lanes;
    int runs[TASKS];
    atomic_int faults;
} Tally;

static bool is_fit_for_tasks(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    pthread_attr_t attributes;
    size_t stack = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_destroy(&attributes);
    return sigismember(&blocked, SIGINT) && stack >= 16 << 20;
}

static void tally(void *context, size_t task, size_t lane) {
    Tally *seen = context;
    seen->runs[task]++;
    if (task >= LANES)
        return;
    pthread_barrier_wait(&seen->all_lanes);
    bool right = lane == 0 ? pthread_equal(pthread_self(), seen->caller) : is_fit_for_tasks();
    seen->faults += !right || lane >= LANES;
}

static void every_task_runs_once_and_lanes_run_together(void **state) {
    (void)state;
    Tally seen = {.caller = pthread_self()};
    pthread_barrier_init(&seen.all_lanes, NULL, LANES);
    thread_run_tasks(LANES, TASKS, tally, &seen);
    thread_run_tasks(LANES, 0, tally, &seen);
    pthread_barrier_destroy(&seen.all_lanes);
    for (size_t task = 0; task < TASKS; task++)
        assert_int_equal(seen.runs[task], 1);
    assert_int_equal(seen.faults, 0);
    assert_true(thread_core_count() >= 1);
}

static void loads_functions_from_a_library(void **state) {
    (void)state;
    assert_null(library_open("libdarn-absent.so"));
    void *library = library_open("libm.so.6");
    assert_non_null(library);
    assert_true(library_function(library, "darn_absent") == NULL);
    double (*root)(double) = (double (*)(double))library_function(library, "sqrt");
    assert_true(root(9) == 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stop_is_due_by_deadline_or_signal),
        cmocka_unit_test(every_task_runs_once_and_lanes_run_together),
        cmocka_unit_test(loads_functions_from_a_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
