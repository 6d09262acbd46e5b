// The keeper is process 1 of the box's namespace, or else a subreaper, so all that a command
// leaves behind becomes its child. Each service has a minder, a subreaper of its own that is
// forked without SIGCHLD. That hides it from wait, so ending a run's strays spares the services.
#include "sandbox/init.h"

#include "os/descriptor.h"
#include "sandbox/landlock.h"
#include "sandbox/mounts.h"
#include "sandbox/namespaces.h"
#include "sandbox/process_tree.h"
#include "sandbox/spawn.h"
#include "sandbox/supervise.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const Layout *layout;
    Incidents *incidents;
    Mounts mounts;
    Supervisor supervisor;
    int socket;
} Keeping;

static const char *devices[] = {"/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                "/dev/urandom", "/dev/tty",  "/dev/ptmx", "/dev/pts"};
const Strings harmless_devices = {devices, COUNT_OF(devices)};

Reply reply_failure(const char *failed) {
    return (Reply){.failed = failed, .cause = errno};
}

static bool allow_all(const Rules *rules, Leave leave, Strings paths) {
    array_each (path, &paths)
        if (!landlock_allow(rules, leave, *path) && errno != ENOENT && errno != EACCES)
            return false;
    return true;
}

static Reply make_rules(Keeping *keeping, const char *tree) {
    const Layout *layout = keeping->layout;
    Mounts *mounts = &keeping->mounts;
    if (layout->landlock_abi == 0)
        return (Reply){0};
    bool is_plain = mounts->namespaces == NAMESPACES_NONE;
    Rules rules = landlock_open(layout->landlock_abi, layout->permits.network,
                                is_plain ? &layout->veils : &(Veils){0});
    keeping->supervisor.rules = rules.descriptor;
    const char *folders[] = {tree, layout->temporary, layout->shelf,
                             mounts->covers_shm ? "/dev/shm" : NULL};
    bool done = rules.descriptor >= 0 && landlock_allow(&rules, LEAVE_TO_WRITE, layout->channels);
    for (size_t i = 0; done && i < COUNT_OF(folders); i++)
        done = !folders[i] || landlock_allow(&rules, LEAVE_TO_CHANGE, folders[i]);
    done = done && allow_all(&rules, LEAVE_TO_WRITE, harmless_devices) &&
           allow_all(&rules, LEAVE_TO_CHANGE, (Strings){mounts->covered, mounts->covered_count}) &&
           allow_all(&rules, LEAVE_TO_CHANGE, layout->permits.writes) &&
           allow_all(&rules, LEAVE_TO_CONNECT, layout->permits.sockets) &&
           allow_all(&rules, LEAVE_TO_CONNECT, gate_name_services) &&
           (!is_plain || !layout->shares_shm ||
            landlock_allow(&rules, LEAVE_TO_KEEP_FILES, "/dev/shm"));
    return done ? (Reply){0} : reply_failure("set up Landlock");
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
        reply = make_rules(keeping, overlay ? layout->root : layout->mirror);
    if (reply.failed) {
        descriptors_close(opened);
        clear(keeping);
    }
    keeping->supervisor.warden.has_copy = !overlay;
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
    if (!message_send(keeping->socket, &reply, sizeof reply, opened))
        shutdown(keeping->socket, SHUT_RDWR); // or darn would wait for ever
    descriptors_close(&opened);
}

static Reply confine(Keeping *keeping, Namespaces namespaces, uid_t user, gid_t group) {
    const Layout *layout = keeping->layout;
    Incidents *incidents = keeping->incidents;
    Supervisor *supervisor = &keeping->supervisor;
    bool is_plain = namespaces == NAMESPACES_NONE;
    incidents->has_own_network = false;
    Reply reply = mounts_start(&keeping->mounts, namespaces, user, group);
    if (!reply.failed && !is_plain)
        reply = isolate(layout, incidents);
    if (reply.failed)
        return reply;
    incidents->has_task_limit = isolate_tasks(layout, !is_plain);
    reply = mounts_seal(&keeping->mounts, layout);
    if (reply.failed)
        return reply;
    if (!spawn_limit_descendants(layout->largest_file))
        return reply_failure("limit commands");
    supervisor->gate = (Gate){-1, layout, incidents, &keeping->mounts};
    warden_start(&supervisor->warden, layout, incidents);
    incidents->is_sealed = keeping->mounts.sealed;
    incidents->has_gate = gate_is_possible();
    incidents->has_warden = family_is_known();
    return supervisor_start(supervisor);
}

static bool next_request(Keeping *keeping, Request *request, Descriptors *given) {
    struct pollfd watched[2] = {{.fd = keeping->socket, .events = POLLIN}};
    supervisor_wait(&keeping->supervisor, watched, 1);
    return message_receive(keeping->socket, request, sizeof *request, given);
}

static _Noreturn void keep(Keeping *keeping, Reply start) {
    bool goes_on =
        message_send(keeping->socket, &start, sizeof start, (Descriptors){0}) && !start.failed;
    Request request;
    Descriptors given;
    while (goes_on && next_request(keeping, &request, &given)) {
        answer(keeping, request, &given);
        descriptors_close(&given);
        while (process_reap(-1, NULL, WNOHANG | __WALL) > 0)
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

Reply keeper_open(Keeper *keeper, const Layout *layout, Shared *shared, Namespaces namespaces,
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
        Keeping keeping = {
            .layout = layout,
            .incidents = &shared->incidents,
            .supervisor = {.launch = &shared->launch, .rules = -1, .lifeline = kept[1]},
            .socket = kept[0]};
        keep(&keeping, confine(&keeping, namespaces, user, group));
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

bool keeper_close(Keeper *keeper) {
    keeper_dismiss(keeper);
    descriptor_close(&keeper->socket);
    bool is_orderly = keeper->process <= 0 || process_wait(keeper->process);
    keeper->process = 0;
    return is_orderly;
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
