#include "sandbox/linux/start.h"

#include "os/file.h"
#include "sandbox/linux/init.h"
#include "sandbox/linux/landlock.h"
#include "sandbox/linux/refusal.h"

#include <unistd.h>

static bool names_any(const Permits *permits, const char *folder) {
    const Strings lists[] = {permits->writes, permits->sockets};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_each (path, &lists[i])
            if (path_beneath(*path, folder) || path_beneath(folder, *path))
                return true;
    return false;
}

// Python's multiprocessing needs to make semaphores there. Landlock cannot tell a command's own
// files from others, so that is allowed only where there is nothing to lose.
static bool shm_holds_nothing(Arena *arena) {
    Strings names = {0};
    if (folder_list(arena, "/dev/shm", &names))
        return false;
    array_each (name, &names)
        if (!str_starts_with(str_of(*name), STR("sem.")))
            return false;
    return true;
}

static void complete_layout(Box *box, Arena *arena, const Permits *permits) {
    BoxLayout *layout = &box->layout;
    layout->can_cover_shm = !path_beneath("/dev/shm", layout->root) &&
                            !path_beneath("/dev/shm", layout->scratch) &&
                            !names_any(permits, "/dev/shm");
    layout->shares_shm = shm_holds_nothing(arena);
    layout->landlock_abi = landlock_abi();
    array_each (entry, &layout->hidden) {
        const char *below = path_beneath(layout->root, entry->path);
        array_push(box->arena, below && *below ? &layout->hidden_inside : &layout->hidden_outside,
                   *entry);
    }
    layout->private_folders = private_folders(box->arena, layout->root, permits, &layout->hidden);
}

static BoxReply try_init(Box *box, Namespaces namespaces) {
    box->confinement.pid_namespace = namespaces != NAMESPACES_NONE;
    box->confinement.user_namespace = namespaces == NAMESPACES_USER;
    BoxReply reply = init_open(&box->init, &box->layout, box->shared, namespaces, box->keep_alive);
    if (!reply.failed)
        reply = box_receive(box, box->init.socket, NULL);
    if (reply.failed)
        init_close(&box->init);
    return reply;
}

static Error *fork_init(Box *box, Arena *arena, const BoxOptions *options) {
    const char *refusal = options->no_namespaces;
    if (!refusal) {
        if (geteuid() == 0 && !try_init(box, NAMESPACES_PRIVILEGED).failed)
            return NULL;
        BoxReply reply = try_init(box, NAMESPACES_USER);
        if (!reply.failed)
            return NULL;
        NamespaceRefusal why = refusal_explain(box->arena, "/proc", reply);
        refusal = box_describe(arena, reply);
        if (why.cause)
            refusal = format(arena, "%s, since %s", refusal, why.cause);
        box->confinement.remedy = why.remedy;
    }
    box->confinement.why_copy = str_terminated(box->arena, str_of(refusal));
    return box_error(arena, try_init(box, NAMESPACES_NONE));
}

static void note_layers(Box *box) {
    const BoxIncidents *incidents = &box->shared->incidents;
    Confinement *has = &box->confinement;
    has->landlock_abi = box->layout.landlock_abi;
    has->sealed = incidents->is_sealed;
    has->own_network = incidents->has_own_network;
    has->filter = incidents->has_filter;
    has->monitor = incidents->has_monitor;
    has->hard_task_limit = incidents->has_task_limit;
    has->shares_shm = !has->pid_namespace && box->layout.shares_shm;
    has->hides = has->pid_namespace || has->landlock_abi > 0;
    has->permits = box->layout.permits;
}

Error *linux_restart(Box *box, Arena *arena) {
    Namespaces namespaces = box->confinement.user_namespace  ? NAMESPACES_USER
                            : box->confinement.pid_namespace ? NAMESPACES_PRIVILEGED
                                                             : NAMESPACES_NONE;
    box->is_starting = true;
    return box_error(arena,
                     init_open(&box->init, &box->layout, box->shared, namespaces, box->keep_alive));
}

static Error *start_like(Box *box, Arena *arena, const BoxOptions *options) {
    BoxLayout *layout = &box->layout;
    const BoxLayout *other = &options->like->layout;
    layout->can_cover_shm = other->can_cover_shm;
    layout->shares_shm = other->shares_shm;
    layout->landlock_abi = other->landlock_abi;
    layout->hidden_inside = other->hidden_inside;
    layout->hidden_outside = other->hidden_outside;
    layout->private_folders = other->private_folders;
    return linux_restart(box, arena);
}

Error *linux_start(Box *box, Arena *arena, const BoxOptions *options) {
    if (box->init.process > 0)
        return NULL;
    if (options->like)
        return start_like(box, arena, options);
    complete_layout(box, arena, &options->permits);
    TRY(fork_init(box, arena, options));
    note_layers(box);
    return NULL;
}
