// A Stop is a timer descriptor, which turns readable at the deadline, or at once on cancellation.
// Nobody reads it, so it wakes every wait, in any thread.
#include "os/stop.h"

#include "os/wait.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

struct Stop {
    int timer;
    _Atomic double deadline;
    atomic_bool cancelled;
    atomic_int signal;
    const Stop *leader;
};

// A signal handler has no other way to find it.
static Stop *_Atomic signalled_stop;

double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// Never zero, which would disarm a timer, and never beyond what time_t holds.
static struct timespec timespec_of(double seconds) {
    double bounded = seconds > 2e-9 ? MIN(seconds, 2e9) : 2e-9;
    time_t whole = (time_t)bounded;
    return (struct timespec){whole, (long)((bounded - (double)whole) * 1e9)};
}

static void set_timer(Stop *stop, double when) {
    struct itimerspec setting = {.it_value = timespec_of(when)};
    timerfd_settime(stop->timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

Error *stop_open(Arena *arena, Stop **stop) {
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (timer < 0)
        return error_new(arena, ERROR_PROJECT, "raise the limit on open files (ulimit -n)",
                         "cannot create a timer: %s", strerror(errno));
    *stop = NEW(arena, Stop);
    (*stop)->timer = timer;
    (*stop)->deadline = INFINITY;
    return NULL;
}

void stop_close(Stop *stop) {
    if (!stop)
        return;
    Stop *expected = stop;
    atomic_compare_exchange_strong(&signalled_stop, &expected, NULL);
    close(stop->timer);
}

void stop_follow(Stop *stop, const Stop *leader) {
    stop->leader = leader;
}

static const Stop *deciding(const Stop *stop) {
    return stop && stop->leader ? stop->leader : stop;
}

void stop_set_deadline(Stop *stop, double when) {
    stop->deadline = when;
    set_timer(stop, when);
    if (stop->cancelled)
        set_timer(stop, 0);
}

void stop_cancel(Stop *stop) {
    stop->cancelled = true;
    set_timer(stop, 0);
}

bool stop_is_due(const Stop *stop) {
    stop = deciding(stop);
    return stop && (stop->cancelled || clock_now() >= stop->deadline);
}

double stop_seconds_left(const Stop *stop) {
    stop = deciding(stop);
    if (!stop)
        return INFINITY;
    double left = stop->deadline - clock_now();
    return stop->cancelled || left < 0 ? 0 : left;
}

Error *stop_error(const Stop *stop, Arena *arena) {
    stop = deciding(stop);
    if (stop->signal)
        return error_new(arena, ERROR_STOPPED, "run darn again to start over", "interrupted");
    if (stop->cancelled)
        return error_new(arena, ERROR_STOPPED, "run darn again to start over", "cancelled");
    return error_new(arena, ERROR_STOPPED, "allow more time with --budget",
                     "the time budget ran out");
}

static void on_signal(int number) {
    int saved = errno;
    Stop *stop = signalled_stop;
    if (stop) {
        stop->signal = number;
        stop_cancel(stop);
    }
    errno = saved;
}

void stop_on_signals(Stop *stop) {
    signalled_stop = stop;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    action.sa_handler = SIG_IGN;
    sigaction(SIGPIPE, &action, NULL);
}

int stop_signal(const Stop *stop) {
    return stop->signal;
}

WaitResult stop_wait(const Stop *stop, struct pollfd *watched, size_t count, double deadline) {
    stop = deciding(stop);
    watched[count] = (struct pollfd){.fd = stop ? stop->timer : -1, .events = POLLIN};
    for (;;) {
        struct timespec left = timespec_of(deadline - clock_now());
        int ready = ppoll(watched, count + 1, isinf(deadline) && deadline > 0 ? NULL : &left, NULL);
        if (stop_is_due(stop))
            return WAIT_STOPPED;
        if (ready > (watched[count].revents != 0))
            return WAIT_READY;
        if (clock_now() >= deadline)
            return WAIT_TIMEOUT;
    }
}
