// The init process is process 1 of the box's namespace, or else a subreaper, so all that a command
// leaves behind becomes its child. Each service has a reaper, a subreaper of its own that is
// forked without SIGCHLD. That hides it from wait, so ending a run's strays spares the services.
#include "sandbox/linux/init.h"

#include "os/descriptor.h"
#include "os/process_tree.h"
#include "sandbox/linux/landlock.h"
#include "sandbox/linux/mounts.h"
#include "sandbox/linux/namespaces.h"
#include "sandbox/linux/spawn.h"
#include "sandbox/linux/supervise.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const BoxLayout *layout;
    BoxIncidents *incidents;
    Mounts mounts;
    Supervisor supervisor;
    int socket;
} InitState;

const char INIT_NO_NAMESPACES[] = "create namespaces";
const char INIT_NO_USER[] = "set up a user namespace";
const char INIT_NO_MOUNTS[] = "make mounts private";
const char INIT_NO_PROC[] = "mount /proc";

static const char *devices[] = {"/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                "/dev/urandom", "/dev/tty",  "/dev/ptmx", "/dev/pts"};
const Strings harmless_devices = {devices, COUNT_OF(devices)};

static bool allow_all(const LandlockRules *rules, LandlockRight right, Strings paths) {
    array_each (path, &paths)
        if (!landlock_allow(rules, right, *path) && errno != ENOENT && errno != EACCES)
            return false;
    return true;
}

static BoxReply make_rules(InitState *init, const char *tree) {
    const BoxLayout *layout = init->layout;
    Mounts *mounts = &init->mounts;
    if (layout->landlock_abi == 0)
        return (BoxReply){0};
    bool is_plain = mounts->namespaces == NAMESPACES_NONE;
    LandlockRules rules = landlock_open(layout->landlock_abi, layout->permits.network,
                                        is_plain ? &layout->hidden : &(HiddenPaths){0});
    init->supervisor.rules = rules.descriptor;
    const char *folders[] = {tree, layout->temporary, layout->shelf,
                             mounts->covers_shm ? "/dev/shm" : NULL};
    bool done = rules.descriptor >= 0 && landlock_allow(&rules, RIGHT_TO_WRITE, layout->channels);
    for (size_t i = 0; done && i < COUNT_OF(folders); i++)
        done = !folders[i] || landlock_allow(&rules, RIGHT_TO_CHANGE, folders[i]);
    done = done && allow_all(&rules, RIGHT_TO_WRITE, harmless_devices) &&
           allow_all(&rules, RIGHT_TO_CHANGE, (Strings){mounts->covered, mounts->covered_count}) &&
           allow_all(&rules, RIGHT_TO_CHANGE, layout->permits.writes) &&
           allow_all(&rules, RIGHT_TO_CONNECT, layout->permits.sockets) &&
           allow_all(&rules, RIGHT_TO_CONNECT, filter_name_services) &&
           (!is_plain || !layout->shares_shm ||
            landlock_allow(&rules, RIGHT_TO_KEEP_FILES, "/dev/shm"));
    return done ? (BoxReply){0} : reply_failure("set up Landlock");
}

static void clear(InitState *init) {
    process_end_descendants(true);
    descriptor_close(&init->supervisor.rules);
    mounts_undo(&init->mounts);
}

static BoxReply prepare(InitState *init, bool overlay, Descriptors *opened) {
    const BoxLayout *layout = init->layout;
    BoxReply reply = overlay ? mounts_add_overlay(&init->mounts, layout, opened)
                             : mounts_add_copy(&init->mounts, layout);
    if (!reply.failed)
        reply = make_rules(init, overlay ? layout->root : layout->mirror);
    if (reply.failed) {
        descriptors_close(opened);
        clear(init);
    }
    init->supervisor.monitor.has_copy = !overlay;
    return reply;
}

static void answer(InitState *init, BoxRequest request, const Descriptors *given) {
    BoxReply reply = {0};
    Descriptors opened = {0};
    switch (request) {
    case REQUEST_OVERLAY: reply = prepare(init, true, &opened); break;
    case REQUEST_COPY: reply = prepare(init, false, &opened); break;
    case REQUEST_CLEAR: clear(init); break;
    case REQUEST_RUN: reply = supervise_run(&init->supervisor, given, init->socket); break;
    case REQUEST_SERVE: supervise_service(&init->supervisor, given); return;
    case REQUEST_CANCEL: return;
    }
    if (!message_send(init->socket, &reply, sizeof reply, opened))
        shutdown(init->socket, SHUT_RDWR); // or darn would wait for ever
    descriptors_close(&opened);
}

static BoxReply confine(InitState *init, Namespaces namespaces, uid_t user, gid_t group) {
    const BoxLayout *layout = init->layout;
    BoxIncidents *incidents = init->incidents;
    Supervisor *supervisor = &init->supervisor;
    bool is_plain = namespaces == NAMESPACES_NONE;
    incidents->has_own_network = false;
    BoxReply reply = mounts_start(&init->mounts, namespaces, user, group);
    if (!reply.failed && !is_plain)
        reply = isolate(layout, incidents);
    if (reply.failed)
        return reply;
    incidents->has_task_limit = isolate_tasks(layout, !is_plain);
    reply = mounts_seal(&init->mounts, layout);
    if (reply.failed)
        return reply;
    if (!spawn_limit_descendants(layout->largest_file))
        return reply_failure("limit commands");
    supervisor->filter = (SyscallFilter){-1, layout, incidents, &init->mounts};
    monitor_start(&supervisor->monitor, layout, incidents);
    incidents->is_sealed = init->mounts.sealed;
    incidents->has_filter = filter_is_possible();
    incidents->has_monitor = process_tree_is_known();
    return supervisor_start(supervisor);
}

static bool next_request(InitState *init, BoxRequest *request, Descriptors *given) {
    struct pollfd watched[2] = {{.fd = init->socket, .events = POLLIN}};
    supervisor_wait(&init->supervisor, watched, 1);
    return message_receive(init->socket, request, sizeof *request, given);
}

static _Noreturn void serve(InitState *init, BoxReply start) {
    bool goes_on =
        message_send(init->socket, &start, sizeof start, (Descriptors){0}) && !start.failed;
    BoxRequest request;
    Descriptors given;
    while (goes_on && next_request(init, &request, &given)) {
        answer(init, request, &given);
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

BoxReply init_open(BoxInit *init, const BoxLayout *layout, BoxShared *shared, Namespaces namespaces,
                   int keep_alive) {
    *init = (BoxInit){.socket = -1};
    int ends[2];
    if (!message_pair(ends))
        return reply_failure("create a socket");
    init->socket = ends[0];
    uid_t user = geteuid();
    gid_t group = getegid();
    int kept[] = {ends[1], keep_alive};
    init->process = process_fork("darn-init", clone_flags(namespaces), kept, COUNT_OF(kept));
    if (init->process == 0) {
        InitState state = {
            .layout = layout,
            .incidents = &shared->incidents,
            .supervisor = {.launch = &shared->launch, .rules = -1, .keep_alive = kept[1]},
            .socket = kept[0]};
        serve(&state, confine(&state, namespaces, user, group));
    }
    descriptor_close(&ends[1]);
    return init->process > 0 ? (BoxReply){0}
                             : reply_failure(namespaces == NAMESPACES_NONE ? "start a process"
                                                                           : INIT_NO_NAMESPACES);
}
