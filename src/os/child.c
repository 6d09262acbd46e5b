// The child's output comes through a pipe, whose end also wakes the parent.
#include "os/child.h"

#include "os/descriptor.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct ChildProcess {
    pid_t pid;
    int pipe; // -1 once the child has ended
    int wait_status;
    Buffer output;
};

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

static _Noreturn void run_task(pid_t parent, int pipe, ChildTask *task, void *context) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(EXIT_FAILURE);
    Str output = {0};
    int status = task(arena_new(), context, &output);
    _exit(descriptor_write(pipe, output) ? status : EXIT_FAILURE);
}

// No signal may run the parent's handler in the child, where it would wake the parent's Stop.
static pid_t fork_without_handlers(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signal(SIGCHLD, SIG_DFL); // if it is ignored, exit statuses are lost
    pid_t pid = fork();
    int cause = errno;
    for (size_t i = 0; pid == 0 && i < COUNT_OF(stop_signals); i++)
        if (signal(stop_signals[i], SIG_DFL) == SIG_IGN)
            signal(stop_signals[i], SIG_IGN);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return pid;
}

static Error *cannot_start(Arena *arena, int cause) {
    return error_new(arena, ERROR_PROJECT, "use fewer --jobs, or raise the limits of `ulimit -nu`",
                     "cannot start a process: %s", strerror(cause));
}

Error *child_open(Arena *arena, ChildTask *task, void *context, ChildProcess **child) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(arena, errno);
    pid_t parent = getpid();
    pid_t pid = fork_without_handlers();
    int cause = errno;
    if (pid == 0) {
        close(ends[0]);
        run_task(parent, ends[1], task, context);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return cannot_start(arena, cause);
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *child = NEW(arena, ChildProcess);
    **child = (ChildProcess){.pid = pid, .pipe = ends[0], .output = {.arena = arena}};
    return NULL;
}

// Reads what is there. True at the end of the pipe.
static bool drain(ChildProcess *child) {
    char bytes[16 << 10];
    ssize_t size;
    while ((size = read(child->pipe, bytes, sizeof bytes)) > 0)
        buffer_add_bytes(&child->output, bytes, (size_t)size);
    return size == 0;
}

// True when the child has ended. Its own children may hold the pipe open after that.
static bool reap(ChildProcess *child, bool block) {
    if (process_reap(child->pid, &child->wait_status, block ? 0 : WNOHANG) == 0)
        return false;
    // Output that may be cut short must not pass for the child's answer.
    if (!drain(child) && errno != EAGAIN)
        child->wait_status = W_EXITCODE(0, SIGPIPE);
    descriptor_close(&child->pipe);
    return true;
}

void child_wait_any(ChildProcess *const *children, size_t count, double seconds) {
    Arena *scratch = arena_new();
    struct pollfd *pipes = NEW_ARRAY(scratch, struct pollfd, count);
    for (size_t i = 0; i < count; i++)
        pipes[i] = (struct pollfd){.fd = children[i]->pipe, .events = POLLIN};
    double deadline = clock_now() + seconds;
    for (bool done = false; !done;) {
        double left = deadline - clock_now();
        done = poll(pipes, count, (int)(MAX(left, 0) * 1000)) <= 0;
        for (size_t i = 0; i < count; i++)
            done |= children[i]->pipe < 0 || reap(children[i], drain(children[i]));
    }
    arena_free(scratch);
}

ChildState child_state(ChildProcess *child) {
    if (child->pipe >= 0)
        return (ChildState){.ended = false};
    bool killed = WIFSIGNALED(child->wait_status);
    return (ChildState){.ended = true,
                        .status = killed ? 0 : WEXITSTATUS(child->wait_status),
                        .signal = killed ? WTERMSIG(child->wait_status) : 0,
                        .output = buffer_str(&child->output)};
}

void child_ask_to_end(ChildProcess *child) {
    if (child->pipe >= 0)
        kill(child->pid, SIGTERM);
}

void child_kill(ChildProcess *child) {
    if (child->pipe >= 0)
        kill(child->pid, SIGKILL);
}

void child_close(ChildProcess *child) {
    if (child && child->pipe >= 0) {
        child_kill(child);
        reap(child, true);
    }
}

void child_lower_priority(void) {
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
}
