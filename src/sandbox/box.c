// Opening, resetting and closing a box.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { MOST_STARTS = 4 }; // of an init process that is killed each time

// The strongest first. The last one never refuses.
static const BoxBackend *const backends[] = {&linux_overlay_backend, &linux_copy_backend};

const char *box_describe(Arena *arena, BoxReply reply) {
    return format(arena, "cannot %s: %s", reply.failed, strerror(reply.cause));
}

Error *box_error(Arena *arena, BoxReply reply) {
    if (!reply.failed)
        return NULL;
    const char *hint = "try again, with DARN_WORKSPACE=copy if it happens twice";
    if (reply.cause == EMFILE || reply.cause == EAGAIN || reply.cause == ENOMEM)
        hint = "use fewer jobs, or raise the limits on open files and processes (ulimit -n, -u)";
    if (reply.cause == ENOSPC)
        hint = "use fewer jobs, or set DARN_WORKSPACE=copy";
    if (reply.cause == ESRCH)
        hint = "something has killed it, perhaps for want of memory; run darn again";
    return error_new(arena, ERROR_MACHINE, hint, "%s", box_describe(arena, reply));
}

static Error *lay_out(Box *box, Arena *arena, const BoxOptions *options) {
    Arena *own = box->arena;
    const char *root = str_terminated(own, str_of(options->root));
    const char *scratch = str_terminated(own, str_of(options->scratch->path));
    const char *folder = format(own, "%s/%0*zu", scratch, BOX_NUMBER_DIGITS, options->lane);
    const Permits *permits = &options->permits;
    box->has_own_memory = permits->memory > 0;
    box->layout = (BoxLayout){
        .root = root,
        .scratch = scratch,
        .mirror = path_join(own, folder, BOX_MIRROR),
        .copy = format(own, "%s/" BOX_MIRROR "%s", folder, root[1] ? root : ""),
        .temporary = path_join(own, folder, BOX_TEMPORARY),
        .shelf = path_join(own, folder, BOX_SHELF),
        .channels = path_join(own, folder, "channels"),
        .permits = permits_with_defaults(*permits),
        .largest_file = MAX(permits->disk, LARGEST_FILE),
        .hidden = hidden_paths_of(own, permits, root, scratch),
    };
    TRY(folder_make(arena, box->layout.temporary));
    TRY(folder_make(arena, box->layout.shelf));
    return folder_make(arena, box->layout.channels);
}

BoxReply box_receive(Box *box, int socket, Descriptors *received) {
    BoxReply reply = init_receive(socket, received);
    if (reply.failed && reply.cause == ESRCH) {
        box->is_lost = box->written = true;
        box->can_be_tidied = false;
    }
    return reply;
}

BoxReply box_ask(Box *box, BoxRequest request, Descriptors *received) {
    init_send(&box->init, request, (Descriptors){0});
    return box_receive(box, box->init.socket, received);
}

// Files are stamped by the coarse clock, so none that is written from now on is older.
static void note_ready(Box *box) {
    struct timespec now;
    if (box->ready_time == 0 && clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0)
        box->ready_time = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    box_start_watching(box);
}

static Error *set_up(Box *box, Arena *arena, const BoxOptions *options) {
    box->shared = process_share(sizeof *box->shared);
    if (!box->shared)
        return box_error(arena, reply_failure("share memory"));
    box->launch = &box->shared->launch;
    TRY(lay_out(box, arena, options));
    if (options->like) {
        box->backend = options->like->backend;
        box->confinement = options->like->confinement;
        return box->backend->open(box, arena, options, NULL);
    }
    for (size_t i = 0; !box->backend; i++) {
        assert(i < COUNT_OF(backends));
        const char *refusal = NULL;
        TRY(backends[i]->open(box, arena, options, &refusal));
        if (refusal)
            box->confinement.why_copy = refusal;
        else
            box->backend = backends[i];
    }
    note_ready(box);
    return NULL;
}

// An init process that is killed as it starts must not pass for a refusal, and so weaken the box.
Error *box_open(Arena *arena, const BoxOptions *options, Box **box) {
    for (size_t starts = 1;; starts++) {
        Arena *own = arena_new();
        Box *opened = NEW(own, Box);
        *opened = (Box){.arena = own,
                        .stop = options->stop,
                        .init.socket = -1,
                        .keep_alive = options->scratch->keep_alive,
                        .tree = -1,
                        .layers = -1};
        watch_open(&opened->watch);
        Error *error = set_up(opened, arena, options);
        bool starts_again = opened->is_lost && starts < MOST_STARTS;
        opened->is_lost = false;
        if (error || starts_again)
            box_close(opened);
        else
            *box = opened;
        if (!starts_again)
            return error;
    }
}

static void end_init(Box *box) {
    if (!init_close(&box->init) && !box->confinement.pid_namespace)
        process_end_orphans(box->layout.temporary);
}

static void let_go_of_tree(Box *box) {
    descriptor_close(&box->tree);
    descriptor_close(&box->layers);
    box->watch.file_system = -1;
}

void box_close(Box *box) {
    let_go_of_tree(box);
    init_dismiss(&box->init);
    watch_close(&box->watch);
    end_init(box);
    // Boxes close side by side, and so their copies are removed in the time of one.
    if (box->copy.mirror)
        file_remove(box->copy.mirror);
    if (box->remover > 0)
        process_wait(box->remover);
    process_unshare(box->shared, sizeof *box->shared);
    arena_free(box->arena);
}

const char *box_tree(const Box *box) {
    return box->tree_path;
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
        const char *shelf = format(arena, "%s/%s/" BOX_SHELF, box->layout.scratch, *lane);
        if (strcmp(shelf, box->layout.shelf) != 0 && file_is_folder(shelf))
            array_push(arena, &shelves, shelf);
    }
    return shelves;
}

void box_lower_priority(Box *box) {
    enum { NICENESS = 10 };
    box->is_background = true;
    id_t init = (id_t)box->init.process;
    setpriority(PRIO_PROCESS, init, getpriority(PRIO_PROCESS, init) + NICENESS);
}

void box_widen_heaps(Box *box, bool is_on) {
    box->has_wide_heaps = is_on;
}

Confinement box_confinement(const Box *box) {
    return box->confinement;
}

int64_t box_ready_time(const Box *box) {
    return box->ready_time;
}

bool box_has_taken_port(const Box *box) {
    return box->shared->incidents.has_taken_port;
}

static Error *restart(Box *box, Arena *arena) {
    end_init(box);
    box->is_lost = false;
    TRY(box->backend->restart(box, arena));
    if (box->is_background)
        box_lower_priority(box);
    return NULL;
}

static Error *renew_tree(Box *box, Arena *arena) {
    if (box->is_lost)
        TRY(restart(box, arena));
    if (box->is_starting) {
        box->is_starting = false;
        TRY(box_error(arena, box_receive(box, box->init.socket, NULL)));
    }
    TRY(box_error(arena, box_ask(box, REQUEST_CLEAR, NULL)));
    TRY(box->backend->make_tree(box, arena));
    return box_repeat_puts(box, arena);
}

Error *box_reset(Box *box, Arena *arena) {
    if (box_is_full(box))
        box->shared->incidents.broke[BOUND_DISK] = true;
    Error *error;
    size_t starts = 0;
    do {
        let_go_of_tree(box);
        error = renew_tree(box, arena);
    } while (error && box->is_lost && ++starts < MOST_STARTS);
    if (error) {
        let_go_of_tree(box);
        return error;
    }
    note_ready(box);
    return box_check_shelf(box, arena);
}

Error *box_prepare(Box *box, Arena *arena) {
    return box->tree < 0 ? box_reset(box, arena) : NULL;
}
