// The life of a box. It takes the strongest confinement that the kernel and the project allow: an
// overlay in namespaces, a copy in namespaces, or a copy alone.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/landlock.h"
#include "sandbox/mask.h"
#include "sandbox/mounts.h"
#include "sandbox/obstacle.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *describe(Arena *arena, Reply reply) {
    return format(arena, "cannot %s: %s", reply.failed, strerror(reply.cause));
}

Error *box_error(Arena *arena, Reply reply) {
    if (!reply.failed)
        return NULL;
    const char *hint = "try again, with DARN_WORKSPACE=copy if it happens twice";
    if (reply.cause == EMFILE || reply.cause == EAGAIN || reply.cause == ENOMEM)
        hint = "use fewer jobs, or raise the limits on open files and processes (ulimit -n, -u)";
    if (reply.cause == ESRCH)
        hint = "something has killed it, perhaps for want of memory; run darn again";
    return error_new(arena, ERROR_MACHINE, hint, "%s", describe(arena, reply));
}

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

static Error *lay_out(Box *box, Arena *arena, const BoxOptions *options) {
    Arena *own = box->arena;
    const char *root = str_terminated(own, str_of(options->root));
    const char *scratch = str_terminated(own, str_of(options->scratch->path));
    const char *folder = format(own, "%s/%zu", scratch, options->lane);
    const Permits *permits = &options->permits;
    box->has_own_memory = permits->memory > 0;
    box->layout = (Layout){
        .root = root,
        .scratch = scratch,
        .mirror = path_join(own, folder, "copy"),
        .copy = format(own, "%s/copy%s", folder, root[1] ? root : ""),
        .temporary = path_join(own, folder, "tmp"),
        .shelf = path_join(own, folder, "shelf"),
        .channels = path_join(own, folder, "channels"),
        .can_cover_shm = !path_beneath("/dev/shm", root) && !path_beneath("/dev/shm", scratch) &&
                         !names_any(permits, "/dev/shm"),
        .shares_shm = shm_holds_nothing(arena),
        .landlock_abi = landlock_abi(),
        .permits = permits_with_defaults(*permits),
        .largest_file = MAX(permits->disk, LARGEST_FILE),
        .veils = veils_of(own, permits, root, scratch),
    };
    array_each (veil, &box->layout.veils) {
        const char *below = path_beneath(root, veil->path);
        array_push(own, below && *below ? &box->layout.inner_veils : &box->layout.outer_veils,
                   *veil);
    }
    box->layout.private_folders = private_folders(own, root, permits, &box->layout.veils);
    box->copy = (Copy){.from = root,
                       .to = box->layout.copy,
                       .mirror = box->layout.mirror,
                       .scratch = scratch,
                       .homes = private_home_folders(own),
                       .writes = permits->writes,
                       .veils = box->layout.veils};
    TRY(folder_make(arena, box->layout.temporary));
    TRY(folder_make(arena, box->layout.shelf));
    return folder_make(arena, box->layout.channels);
}

static Reply try_keeper(Box *box, const BoxOptions *options, Namespaces namespaces) {
    return keeper_open(&box->keeper, &box->layout, box->shared, namespaces,
                       options->scratch->lifeline);
}

static Error *start_keeper(Box *box, Arena *arena, const BoxOptions *options) {
    const char *refusal = options->no_namespaces;
    if (!refusal) {
        if (geteuid() == 0 && !try_keeper(box, options, NAMESPACES_PRIVILEGED).failed)
            return NULL;
        Reply reply = try_keeper(box, options, NAMESPACES_USER);
        if (!reply.failed)
            return NULL;
        refusal = describe(arena, reply);
    }
    box->confinement.why_copy = str_terminated(box->arena, str_of(refusal));
    return box_error(arena, try_keeper(box, options, NAMESPACES_NONE));
}

static Reply ask(Box *box, Request request, Descriptors *received) {
    keeper_send(&box->keeper, request, (Descriptors){0});
    return keeper_receive(box->keeper.socket, received);
}

static Reply mount_overlay(Box *box) {
    Descriptors opened = {0};
    Reply reply = ask(box, REQUEST_OVERLAY, &opened);
    if (opened.count == 2) {
        box->tree = opened.items[0];
        box->layers = box->watch.file_system = opened.items[1];
        return reply;
    }
    descriptors_close(&opened);
    return reply.failed ? reply : (Reply){.failed = "open the overlay", .cause = EMFILE};
}

// Returns why it cannot be done, or NULL.
static const char *try_overlay(Box *box, Strings editable) {
    if (veils_hide(&box->layout.veils, box->layout.root) ||
        !mask_can_hide(&box->layout.inner_veils))
        return "a part of the project is hidden";
    const char *mount = obstacle_mount(box->arena, box->layout.root);
    if (mount)
        return format(box->arena, "%s is a mount inside the project", mount);
    const char *obstacle = box->keeper.namespaces == NAMESPACES_USER
                               ? obstacle_ownership(box->arena, box->layout.root, editable)
                               : NULL;
    if (obstacle)
        return obstacle;
    Reply reply = mount_overlay(box);
    return reply.failed ? describe(box->arena, reply) : NULL;
}

static Error *make_copy(Box *box, Arena *arena) {
    file_remove(box->layout.temporary);
    TRY(folder_make(arena, box->layout.temporary));
    TRY(copy_update(&box->copy, arena, box->stop));
    box->shared->incidents.copied_bytes = box->copy.size;
    box->tree = open(box->layout.copy, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (box->tree < 0)
        return file_error(arena, "open", box->layout.copy);
    return box_error(arena, ask(box, REQUEST_COPY, NULL));
}

static void note_layers(Box *box) {
    const Incidents *incidents = &box->shared->incidents;
    Confinement *has = &box->confinement;
    has->landlock_abi = box->layout.landlock_abi;
    has->pid_namespace = box->keeper.namespaces != NAMESPACES_NONE;
    has->sealed = incidents->is_sealed;
    has->own_network = incidents->has_own_network;
    has->gate = incidents->has_gate;
    has->warden = incidents->has_warden;
    has->hard_task_limit = incidents->has_task_limit;
    has->shares_shm = !has->pid_namespace && box->layout.shares_shm;
    has->hides = has->pid_namespace || has->landlock_abi > 0;
    has->permits = box->layout.permits;
}

static Error *require_confinement(Arena *arena, const Confinement *has) {
    if (has->overlay || has->sealed || has->landlock_abi > 0 || has->permits.unconfined)
        return NULL;
    return error_new(arena, ERROR_MACHINE,
                     "if all that you can write here may be lost, as in a throwaway container, add "
                     "--unconfined; otherwise allow user namespaces, or use Linux 5.13 or later",
                     "nothing would keep a wrong candidate from your files: there is no Landlock, "
                     "and no overlay (%s)",
                     has->why_copy);
}

static Error *set_up(Box *box, Arena *arena, const BoxOptions *options) {
    box->shared = process_share(sizeof *box->shared);
    if (!box->shared)
        return box_error(arena, reply_failure("share memory"));
    box->launch = &box->shared->launch;
    TRY(lay_out(box, arena, options));
    TRY(start_keeper(box, arena, options));
    Confinement *confinement = &box->confinement;
    note_layers(box);
    if (confinement->pid_namespace)
        confinement->why_copy = try_overlay(box, options->editable);
    confinement->overlay = !confinement->why_copy;
    TRY(require_confinement(arena, confinement));
    if (!confinement->overlay) {
        box->settings = private_settings(box->arena, box->layout.mirror, &box->layout.permits);
        TRY(make_copy(box, arena));
    }
    box_start_watching(box);
    return NULL;
}

Error *box_open(Arena *arena, const BoxOptions *options, Box **box) {
    Arena *own = arena_new();
    Box *opened = NEW(own, Box);
    *opened =
        (Box){.arena = own, .stop = options->stop, .keeper.socket = -1, .tree = -1, .layers = -1};
    watch_open(&opened->watch);
    Error *error = set_up(opened, arena, options);
    if (error)
        box_close(opened);
    else
        *box = opened;
    return error;
}

static void let_go_of_tree(Box *box) {
    descriptor_close(&box->tree);
    descriptor_close(&box->layers);
    box->watch.file_system = -1;
}

void box_close(Box *box) {
    let_go_of_tree(box);
    keeper_dismiss(&box->keeper);
    watch_close(&box->watch);
    if (!keeper_close(&box->keeper) && !box->confinement.pid_namespace)
        process_end_orphans(box->layout.temporary);
    process_unshare(box->shared, sizeof *box->shared);
    arena_free(box->arena);
}

const char *box_tree(const Box *box) {
    return box->confinement.overlay ? box->layout.root : box->layout.copy;
}

const char *box_shelf(const Box *box) {
    return box->layout.shelf;
}

Strings box_shelves(const Box *box, Arena *arena) {
    Strings shelves = {0};
    Strings lanes = {0};
    array_push(arena, &shelves, box->layout.shelf);
    if (folder_list(arena, box->layout.scratch, &lanes))
        return shelves;
    array_each (lane, &lanes) {
        const char *shelf = format(arena, "%s/%s/shelf", box->layout.scratch, *lane);
        if (strcmp(shelf, box->layout.shelf) != 0 && file_is_folder(shelf))
            array_push(arena, &shelves, shelf);
    }
    return shelves;
}

void box_lower_priority(Box *box) {
    enum { NICENESS = 10 };
    id_t keeper = (id_t)box->keeper.process;
    setpriority(PRIO_PROCESS, keeper, getpriority(PRIO_PROCESS, keeper) + NICENESS);
}

void box_widen_heaps(Box *box, bool is_on) {
    box->has_wide_heaps = is_on;
}

Confinement box_confinement(const Box *box) {
    return box->confinement;
}

Error *box_reset(Box *box, Arena *arena) {
    if (box_is_full(box))
        box->shared->incidents.broke[BOUND_DISK] = true;
    let_go_of_tree(box);
    TRY(box_error(arena, ask(box, REQUEST_CLEAR, NULL)));
    TRY(box->confinement.overlay ? box_error(arena, mount_overlay(box)) : make_copy(box, arena));
    TRY(box_repeat_puts(box, arena));
    box_start_watching(box);
    return box_check_shelf(box, arena);
}
