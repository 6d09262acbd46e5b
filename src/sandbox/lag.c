// The kernel counts how long each thread has run, and how long it has waited to; see
// Documentation/scheduler/sched-stats.rst. Where it does not, there is never any lag.
#include "sandbox/lag.h"

#include "os/descriptor.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const double look_seconds = 0.04;
// Every wait must end, whatever the processes do.
static const double most_slowdown = 50;
enum { MOST_THREADS = 200 };

typedef struct {
    double running, waiting;
    size_t threads;
} ThreadTimes;

// Empty when the thread has ended.
static void read_fact(int threads, const char *thread, const char *name, char *text, size_t size) {
    snprintf(text, size, "%s/%s", thread, name);
    int file = openat(threads, text, O_RDONLY | O_CLOEXEC);
    ssize_t got = file < 0 ? 0 : read(file, text, size - 1);
    text[MAX(got, 0)] = '\0';
    descriptor_close(&file);
}

static void add_process(long process, ThreadTimes *totals) {
    char text[512];
    snprintf(text, sizeof text, "/proc/%ld/task", process);
    FolderReader threads = {.folder = open(text, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    for (const char *thread;
         (thread = folder_reader_next(&threads)) && totals->threads < MOST_THREADS;) {
        totals->threads++;
        char *rest = text;
        read_fact(threads.folder, thread, "schedstat", text, sizeof text);
        totals->running += (double)strtoull(rest, &rest, 10) / 1e9;
        totals->waiting += (double)strtoull(rest, &rest, 10) / 1e9;
        read_fact(threads.folder, thread, "children", text, sizeof text);
        rest = text;
        for (long child; (child = strtol(rest, &rest, 10)) > 0;)
            add_process(child, totals);
    }
    descriptor_close(&threads.folder);
}

// Threads that crowd each other out wait too, so the time that they ran is always charged.
static void look(Lag *lag) {
    ThreadTimes totals = {0};
    add_process(lag->root, &totals);
    double now = clock_now();
    if (lag->first_look > 0) {
        // A total falls when a process ends.
        lag->has_run += MAX(totals.running - lag->running, 0);
        lag->has_waited += MAX(totals.waiting - lag->waiting, 0);
        double passed = now - lag->first_look;
        double spare = passed - MAX(lag->has_run, passed / most_slowdown);
        lag->seconds = MAX(MIN(lag->has_waited, spare), 0);
    } else {
        lag->first_look = now;
    }
    lag->running = totals.running;
    lag->waiting = totals.waiting;
    lag->next_look = now + look_seconds;
}

WaitResult lag_wait(Lag *lag, const Stop *stop, struct pollfd *watched, size_t count,
                    double deadline) {
    if (isinf(deadline))
        return stop_wait(stop, watched, count, deadline);
    if (deadline != lag->deadline)
        *lag = (Lag){lag->root, .deadline = deadline, .next_look = clock_now() + look_seconds};
    for (;;) {
        WaitResult wait =
            stop_wait(stop, watched, count, MIN(lag->next_look, deadline + lag->seconds));
        if (wait == WAIT_TIMEOUT || clock_now() >= lag->next_look)
            look(lag);
        if (wait != WAIT_TIMEOUT || clock_now() >= deadline + lag->seconds)
            return wait;
    }
}
