// Holding processes at the calls that tests make, so that a further call in the same place costs
// one fork and no run of the test. They wait on semaphores in the trial, and end with the worker.
#include "calling.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SECOND = 1000000000,
    BETWEEN_LOOKS = SECOND / 10, // at whether a held process is still there
    ENDING_LOOKS = 250,          // a millisecond apart, at whether the test has ended
};

// False when the process has gone without posting.
static bool await_done(int process) {
    DarnHooks *hooks = &darn_trial->hooks;
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + BETWEEN_LOOKS) / SECOND;
        until.tv_nsec = (until.tv_nsec + BETWEEN_LOOKS) % SECOND;
        if (sem_timedwait(&hooks->done, &until) == 0)
            return true;
        if (waitpid(process, NULL, WNOHANG) == process || (kill(process, 0) != 0 && errno == ESRCH))
            return sem_trywait(&hooks->done) == 0;
    }
}

static void release(DarnHeld *held) {
    int process = held->process;
    held->process = 0;
    if (process && sem_post(&held->go) == 0)
        await_done(process);
}

static uint64_t this_test(void) {
    return darn_hash(0, darn_trial->selection, strlen(darn_trial->selection));
}

static DarnHeld *find_held(size_t setting) {
    DarnHeld *all = darn_trial->hooks.held;
    for (DarnHeld *held = all; held < all + DARN_MAX_HELD; held++)
        if (held->process && held->site == darn_trial->formula_sites[setting] &&
            held->call == darn_order_of(setting)->call && held->test == this_test())
            return held;
    return NULL;
}

static DarnHeld *least_used(void) {
    DarnHeld *all = darn_trial->hooks.held;
    DarnHeld *least = all;
    for (DarnHeld *held = all; held < all + DARN_MAX_HELD; held++)
        if (!held->process || (least->process && held->used < least->used))
            least = held;
    return least;
}

static void reset_signals(void) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

DarnHeld *darn_hold(size_t setting) {
    DarnHooks *hooks = &darn_trial->hooks;
    DarnHeld *held = find_held(setting);
    reset_signals();
    release(held = held ? held : least_used());
    *held = (DarnHeld){0, darn_trial->formula_sites[setting], this_test(),
                       darn_order_of(setting)->call, hooks->clock};
    sem_init(&held->go, true, 0);
    pid_t process = fork();
    if (process == 0) {
        setsid();
        held->process = getpid();
        return held;
    }
    if (process < 0 || !await_done(process))
        held->process = 0;
    // Not SIGKILL, after which make would leave a half-made file for up to date.
    if (hooks->group)
        kill(-hooks->group, SIGTERM);
    _exit(1);
}

void darn_serve_calls(DarnHeld *held) {
    DarnHooks *hooks = &darn_trial->hooks;
    while (held->process == getpid()) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            return;
        if (child < 0 || waitpid(child, &status, 0) != child)
            _exit(1);
        // Waiting for too long is as much a hang as working for too long.
        hooks->status = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? SIGPROF : status;
        sem_post(&hooks->done);
        while (sem_wait(&held->go) != 0)
            continue;
    }
    sem_post(&hooks->done);
    _exit(0);
}

bool darn_hooks_begin(void) {
    DarnHooks *hooks = &darn_trial->hooks;
    hooks->is_at_origin = false;
    hooks->group = hooks->caller = 0;
    hooks->order = 0;
    hooks->status = -1;
    for (size_t i = 0; i < darn_trial->request.setting_count; i++) {
        const DarnOrder *order = darn_order_of(i);
        if (order)
            hooks->tallies[i] = (DarnTally){0};
        if (!order || !order->is_call)
            continue;
        if (hooks->clock++ == 0)
            sem_init(&hooks->done, true, 0);
        hooks->order = darn_trial->formulas[i];
        hooks->site = darn_trial->formula_sites[i];
        DarnHeld *held = order->is_anew ? NULL : find_held(i);
        if (!held)
            continue;
        held->used = hooks->clock;
        hooks->is_at_origin = true;
        if (sem_post(&held->go) == 0 && await_done(held->process))
            return true;
        held->process = 0;
        hooks->is_at_origin = false;
    }
    return false;
}

void darn_hooks_enter_test(void) {
    if (darn_trial->hooks.order && setpgid(0, 0) == 0)
        darn_trial->hooks.group = getpid();
}

static void end_test(int group) {
    for (int look = 0; look < ENDING_LOOKS; look++) {
        if (kill(-group, 0) != 0)
            return;
        nanosleep(&(struct timespec){0, SECOND / 1000}, NULL);
    }
    kill(-group, SIGKILL);
}

void darn_hooks_end(int *status) {
    DarnHooks *hooks = &darn_trial->hooks;
    if (hooks->status >= 0)
        *status = hooks->status;
    if (hooks->is_at_origin && hooks->group)
        end_test(hooks->group);
    for (size_t i = 0; i < darn_trial->request.setting_count; i++) {
        const DarnOrder *order = darn_order_of(i);
        char line[128];
        if (!order || !hooks->tallies[i].count)
            continue;
        darn_note_hit(i);
        darn_log(order, line,
                 (size_t)snprintf(line, sizeof line, "{\"site\":%u,\"count\":%u}\n",
                                  darn_trial->formula_sites[i], hooks->tallies[i].count));
    }
}
