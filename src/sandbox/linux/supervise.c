#include "sandbox/linux/supervise.h"

#include "os/descriptor.h"
#include "sandbox/linux/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

BoxReply supervisor_start(Supervisor *supervisor) {
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    supervisor->deaths = signalfd(-1, &deaths, SFD_CLOEXEC | SFD_NONBLOCK);
    if (supervisor->deaths < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0 || chdir("/") != 0)
        return reply_failure("supervise processes");
    return (BoxReply){0};
}

void supervisor_wait(Supervisor *supervisor, struct pollfd *watched, size_t count) {
    for (;;) {
        watched[count] = (struct pollfd){.fd = supervisor->filter.requests, .events = POLLIN};
        int ready = poll(watched, count + 1, monitor_check(&supervisor->monitor));
        if (ready > 0 && watched[count].revents) {
            filter_serve(&supervisor->filter, watched[count].revents);
            ready--;
        }
        if (ready > 0)
            return;
    }
}

// Reaps the orphans that have ended, but not `command`: its number must still name its group.
static bool has_ended(const Supervisor *supervisor, pid_t command) {
    struct signalfd_siginfo unused;
    if (read(supervisor->deaths, &unused, sizeof unused) < 0)
        return false;
    pid_t ended;
    while ((ended = process_peek(-1, 0)) > 0 && ended != command)
        process_reap(ended, NULL, 0);
    return ended != 0;
}

static int finish(pid_t command) {
    int status = 0;
    kill(-command, SIGKILL);
    process_reap(command, &status, 0);
    process_end_descendants(false);
    return status;
}

static bool is_kill(int status) {
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
}

static BoxReply lost_descriptors(void) {
    return (BoxReply){.failed = "pass descriptors to a command", .cause = EMFILE};
}

BoxReply supervise_run(Supervisor *supervisor, const Descriptors *streams, int interruption) {
    if (streams->count != 3)
        return lost_descriptors();
    pid_t command;
    BoxReply reply =
        spawn(supervisor->launch, streams->items, supervisor->rules, &supervisor->filter, &command);
    if (reply.failed)
        return reply;
    monitor_wake(&supervisor->monitor);
    struct pollfd watched[3] = {{.fd = interruption, .events = POLLIN},
                                {.fd = supervisor->deaths, .events = POLLIN}};
    do
        supervisor_wait(supervisor, watched, 2);
    while (!watched[0].revents && !has_ended(supervisor, command));
    reply.status = finish(command);
    descriptor_close(&supervisor->filter.requests);
    if (WIFSIGNALED(reply.status) && WTERMSIG(reply.status) == SIGXFSZ)
        supervisor->monitor.incidents->broke[BOUND_DISK] = true;
    supervisor->monitor.incidents->kills += !watched[0].revents && is_kill(reply.status);
    return reply;
}

// Takes only what the pipe holds now, so that a service which never stops printing cannot keep
// the reaper from its other work.
static void update_log(ServiceLog *log, int printed) {
    int waiting = 0;
    ioctl(printed, FIONREAD, &waiting);
    while (waiting > 0) {
        size_t at = log->total % sizeof log->ring;
        ssize_t got = read(printed, log->ring + at, MIN(sizeof log->ring - at, (size_t)KEPT_LOG));
        if (got <= 0)
            return;
        log->total += (size_t)got;
        waiting -= (int)got;
    }
}

static void serve_command(Supervisor *supervisor, pid_t service, int control, int printed,
                          ServiceLog *log) {
    struct pollfd watched[] = {{.fd = control, .events = POLLIN},
                               {.fd = supervisor->deaths, .events = POLLIN},
                               {.fd = printed, .events = POLLIN},
                               {.events = POLLIN}};
    for (;;) {
        watched[3].fd = supervisor->filter.requests;
        if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[3].revents)
            filter_serve(&supervisor->filter, watched[3].revents);
        update_log(log, printed);
        if (watched[1].revents && has_ended(supervisor, service))
            break;
        char byte;
        if (watched[0].revents && !(message_receive(control, &byte, 1, NULL) &&
                                    message_send(control, &byte, 1, (Descriptors){0})))
            break;
    }
    log->has_ended_itself = !is_kill(finish(service));
    update_log(log, printed);
}

static _Noreturn void be_reaper(Supervisor *supervisor, int control, int log_file) {
    ServiceLog *log = mmap(NULL, sizeof *log, PROT_READ | PROT_WRITE, MAP_SHARED, log_file, 0);
    int printed[2] = {-1, -1};
    pid_t service = 0;
    BoxReply reply = log == MAP_FAILED || pipe2(printed, O_CLOEXEC) != 0
                         ? reply_failure("keep a log")
                         : supervisor_start(supervisor);
    if (!reply.failed)
        reply = spawn(supervisor->launch, (int[]){STDIN_FILENO, printed[1], printed[1]},
                      supervisor->rules, &supervisor->filter, &service);
    bool is_told = message_send(control, &reply, sizeof reply, (Descriptors){0});
    if (!reply.failed && is_told)
        serve_command(supervisor, service, control, printed[0], log);
    else if (!reply.failed)
        finish(service);
    _exit(EXIT_SUCCESS);
}

void supervise_service(Supervisor *supervisor, const Descriptors *given) {
    // With its socket closed, darn reports the failure.
    if (given->count != 2)
        return;
    int kept[] = {given->items[0], given->items[1], supervisor->rules, supervisor->keep_alive};
    pid_t reaper = process_fork("darn-reaper", 0, kept, COUNT_OF(kept));
    if (reaper == 0)
        be_reaper(&(Supervisor){.launch = supervisor->launch,
                                .rules = kept[2],
                                .filter = supervisor->filter},
                  kept[0], kept[1]);
    monitor_wake(&supervisor->monitor);
    if (reaper < 0) {
        BoxReply reply = reply_failure("start a process");
        message_send(given->items[0], &reply, sizeof reply, (Descriptors){0});
    }
}
