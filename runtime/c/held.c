// Holding processes at the calls that tests make, so that a further call in the same place costs
// one fork and no run of the test. They wait on flags in the trial, and end with the worker.
#include "calling.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SECOND = 1000000000,
    BETWEEN_LOOKS = SECOND / 10, // at whether a held process is still there
    ENDING_LOOKS = 250,          // a millisecond apart, at whether the test has ended
};

// A semaphore would need libpthread with an older glibc.
static void raise_flag(int *flag) {
    __atomic_store_n(flag, 1, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, flag, FUTEX_WAKE, 1);
}

// Waits for it, with a NULL `limit` for ever or until a signal comes, and lowers it.
static bool take_flag(int *flag, const struct timespec *limit) {
    syscall(SYS_futex, flag, FUTEX_WAIT, 0, limit);
    return __atomic_exchange_n(flag, 0, __ATOMIC_SEQ_CST);
}

// False when the process has gone without saying so.
static bool await_done(int process) {
    for (bool is_there = true; is_there;) {
        if (take_flag(&darn_trial->hooks.done, &(struct timespec){0, BETWEEN_LOOKS}))
            return true;
        is_there = kill(process, 0) == 0 || errno != ESRCH;
    }
    return take_flag(&darn_trial->hooks.done, &(struct timespec){0});
}

static bool ask(DarnHeld *held, int process) {
    raise_flag(&held->go);
    return await_done(process);
}

static void release(DarnHeld *held) {
    int process = held->process;
    held->process = 0;
    if (process)
        ask(held, process);
}

// The cases of a program differ only by their input. A call with no origin does not read that.
static uint64_t this_test(uint64_t number) {
    const WireRequest *request = &darn_trial->request;
    const char *end = darn_trial->message + sizeof *request + request->size;
    uint64_t hash = darn_hash(0, darn_trial->selection, strlen(darn_trial->selection));
    const char *input = end - WIRE_PADDED((size_t)request->input_size);
    // By bytes, since a word that looks like an address would be taken for any other.
    for (size_t at = 0; number && at < request->input_size; at++)
        hash = darn_hash(hash, input + at, 1);
    return hash;
}

static DarnHeld *find_held(size_t setting, uint64_t number) {
    DarnHeld *all = darn_trial->hooks.held;
    uint64_t test = this_test(number);
    for (DarnHeld *held = all; held < all + DARN_MAX_HELD; held++)
        if (held->process && held->site == darn_trial->formula_sites[setting] &&
            held->call == number && held->test == test)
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

// Not by SIGKILL, after which make would leave a half-made file for up to date.
void darn_end_test(void) {
    DarnHooks *hooks = &darn_trial->hooks;
    hooks->is_at_origin = true;
    reset_signals();
    if (hooks->group)
        kill(-hooks->group, SIGTERM);
    _exit(1);
}

// A grandchild, since the test may wait for all its children.
static bool fork_held(DarnHeld *held) {
    pid_t child = fork();
    if (child == 0) {
        pid_t process = fork();
        if (process == 0) {
            held->process = getpid();
            setsid();
            reset_signals();
            return true;
        }
        held->process = process > 0 ? process : 0;
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return false;
}

DarnHeld *darn_hold(size_t setting, uint64_t number) {
    DarnHooks *hooks = &darn_trial->hooks;
    bool is_call = darn_order_of(setting)->is_call;
    if (__atomic_exchange_n(&hooks->is_holding, true, __ATOMIC_SEQ_CST))
        return NULL;
    DarnHeld *held = find_held(setting, number);
    release(held = held ? held : least_used());
    *held = (DarnHeld){0, darn_trial->formula_sites[setting], this_test(number), number,
                       ++hooks->clock};
    darn_streams_drain_input();
    if (fork_held(held))
        return held;
    if (held->process && !await_done(held->process))
        held->process = 0;
    hooks->is_holding = false;
    if (is_call)
        darn_end_test();
    return NULL;
}

void darn_serve_calls(DarnHeld *held, bool is_asked) {
    DarnHooks *hooks = &darn_trial->hooks;
    do {
        int status = 0;
        pid_t child = is_asked ? fork() : -1;
        if (child == 0)
            return;
        if (is_asked && (child < 0 || waitpid(child, &status, 0) != child))
            _exit(1);
        // The child may have been told in its place.
        if (is_asked && held->process != getpid())
            break;
        // Waiting for too long is as much a hang as working for too long.
        if (is_asked)
            hooks->status = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? SIGPROF : status;
        raise_flag(&hooks->done);
        while (!take_flag(&held->go, NULL))
            continue;
        is_asked = true;
    } while (held->process == getpid());
    raise_flag(&hooks->done);
    _exit(0);
}

void darn_await_call(DarnHeld *held) {
    darn_trial->hooks.status = 0;
    raise_flag(&darn_trial->hooks.done);
    while (!take_flag(&held->go, NULL))
        continue;
    if (held->process != getppid())
        _exit(0);
}

bool darn_hooks_begin(void) {
    DarnHooks *hooks = &darn_trial->hooks;
    hooks->is_at_origin = hooks->is_holding = hooks->may_end_early = false;
    hooks->group = hooks->caller = hooks->done = 0;
    hooks->order = 0;
    hooks->status = -1;
    for (size_t i = 0; i < darn_trial->request.setting_count; i++) {
        const DarnOrder *order = darn_order_of(i);
        if (order)
            hooks->tallies[i] = (DarnTally){0};
        hooks->may_end_early |=
            order && (order->is_call || (darn_trial->request.setting_count == 1 && !order->first &&
                                         !order->mark_count));
        if (!order || !order->is_call)
            continue;
        hooks->order = darn_trial->formulas[i];
        hooks->site = darn_trial->formula_sites[i];
        DarnHeld *held = order->is_anew ? NULL : find_held(i, order->call);
        if (!held)
            continue;
        held->used = ++hooks->clock;
        hooks->is_at_origin = true;
        if (ask(held, held->process))
            return true;
        held->process = 0;
        hooks->is_at_origin = false;
    }
    return false;
}

void darn_hooks_enter_test(void) {
    if (darn_trial->hooks.may_end_early && setpgid(0, 0) == 0)
        darn_trial->hooks.group = getpid();
}

static void await_end(int group) {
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
        await_end(hooks->group);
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
