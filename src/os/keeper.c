// The keeper is process 1 of the box's namespace, or else a subreaper, so all that a command
// leaves behind becomes its child. Each service has a minder, a subreaper of its own that is
// forked without SIGCHLD. That hides it from wait, so ending a run's strays spares the services.
#include "os/keeper.h"

#include "os/descriptor.h"
#include "os/landlock.h"
#include "os/mounts.h"
#include "os/supervise.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const Layout *layout;
    Mounts mounts;
    Supervisor supervisor;
    int socket;
} Keeping;

Reply reply_failure(const char *failed) {
    return (Reply){.failed = failed, .cause = errno};
}

static Reply make_rules(Keeping *keeping, const char *tree) {
    static const char *const devices[] = {"/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                          "/dev/urandom", "/dev/tty",  "/dev/ptmx", "/dev/pts"};
    const Layout *layout = keeping->layout;
    int abi = layout->landlock_abi;
    if (abi == 0)
        return (Reply){0};
    int rules = keeping->supervisor.rules = landlock_open(abi);
    const char *folders[] = {tree, layout->temporary, layout->shelf,
                             keeping->mounts.covers_tmp ? "/tmp" : NULL,
                             keeping->mounts.covers_shm ? "/dev/shm" : NULL};
    bool done = rules >= 0 && landlock_allow_writes(rules, layout->channels);
    for (size_t i = 0; done && i < COUNT_OF(folders); i++)
        done = !folders[i] || landlock_allow_changes(rules, abi, folders[i]);
    if (!done)
        return reply_failure("set up Landlock");
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        landlock_allow_writes(rules, devices[i]);
    return (Reply){0};
}

static void clear(Keeping *keeping) {
    process_end_descendants(true);
    descriptor_close(&keeping->supervisor.rules);
    mounts_undo(&keeping->mounts);
}

static Reply prepare(Keeping *keeping, bool overlay, Descriptors *opened) {
    const Layout *layout = keeping->layout;
    Reply reply = overlay ? mounts_add_overlay(&keeping->mounts, layout, opened)
                          : mounts_add_copy(&keeping->mounts, layout);
    if (!reply.failed)
        reply = make_rules(keeping, overlay ? layout->root : layout->copy);
    if (reply.failed) {
        descriptors_close(opened);
        clear(keeping);
    }
    return reply;
}

static void answer(Keeping *keeping, Request request, const Descriptors *given) {
    Reply reply = {0};
    Descriptors opened = {0};
    switch (request) {
    case REQUEST_OVERLAY: reply = prepare(keeping, true, &opened); break;
    case REQUEST_COPY: reply = prepare(keeping, false, &opened); break;
    case REQUEST_CLEAR: clear(keeping); break;
    case REQUEST_RUN: reply = supervise_run(&keeping->supervisor, given, keeping->socket); break;
    case REQUEST_SERVE: supervise_service(&keeping->supervisor, given); return;
    case REQUEST_CANCEL: return;
    }
    message_send(keeping->socket, &reply, sizeof reply, opened);
    descriptors_close(&opened);
}

static _Noreturn void keep(Keeping *keeping, Reply start) {
    if (!start.failed)
        start = supervisor_start(&keeping->supervisor);
    message_send(keeping->socket, &start, sizeof start, (Descriptors){0});
    Request request;
    Descriptors given;
    while (!start.failed && message_receive(keeping->socket, &request, sizeof request, &given)) {
        answer(keeping, request, &given);
        descriptors_close(&given);
        while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
            continue;
    }
    process_end_descendants(true);
    _exit(EXIT_SUCCESS);
}

static unsigned long clone_flags(Namespaces namespaces) {
    unsigned long flags = SIGCHLD;
    if (namespaces != NAMESPACES_NONE)
        flags |= CLONE_NEWNS | CLONE_NEWPID;
    if (namespaces == NAMESPACES_USER)
        flags |= CLONE_NEWUSER;
    return flags;
}

Reply keeper_open(Keeper *keeper, const Layout *layout, const Launch *launch, Namespaces namespaces,
                  int lifeline) {
    *keeper = (Keeper){.socket = -1, .namespaces = namespaces};
    int ends[2];
    if (!message_pair(ends))
        return reply_failure("create a socket");
    keeper->socket = ends[0];
    uid_t user = geteuid();
    gid_t group = getegid();
    int kept[] = {ends[1], lifeline};
    keeper->process = process_fork("darn-keeper", clone_flags(namespaces), kept, COUNT_OF(kept));
    if (keeper->process == 0) {
        Keeping keeping = {.layout = layout,
                           .supervisor = {.launch = launch, .rules = -1, .lifeline = kept[1]},
                           .socket = kept[0]};
        keep(&keeping, mounts_start(&keeping.mounts, layout, namespaces, user, group));
    }
    descriptor_close(&ends[1]);
    Reply reply = keeper->process > 0             ? keeper_receive(keeper->socket, NULL)
                  : namespaces == NAMESPACES_NONE ? reply_failure("start a process")
                                                  : reply_failure("create namespaces");
    if (reply.failed)
        keeper_close(keeper);
    return reply;
}

void keeper_dismiss(const Keeper *keeper) {
    if (keeper->socket >= 0)
        shutdown(keeper->socket, SHUT_WR);
}

void keeper_close(Keeper *keeper) {
    keeper_dismiss(keeper);
    descriptor_close(&keeper->socket);
    if (keeper->process > 0)
        process_wait(keeper->process);
    keeper->process = 0;
}

void keeper_send(const Keeper *keeper, Request request, Descriptors descriptors) {
    // Nobody must wait for the reply to a request that was lost.
    if (!message_send(keeper->socket, &request, sizeof request, descriptors))
        keeper_dismiss(keeper);
}

Reply keeper_receive(int socket, Descriptors *descriptors) {
    Reply reply;
    if (!message_receive(socket, &reply, sizeof reply, descriptors))
        return (Reply){.failed = "reach the process that keeps the workspace", .cause = ESRCH};
    return reply;
}
