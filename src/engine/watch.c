// Each turn has two threads: one runs the loop, and the other waits for the next change. The
// kernel's notices only hasten the next snapshot, since some file systems send none.
#include "engine/watch.h"

#include "engine/vet.h"
#include "lang/language.h"
#include "os/thread.h"
#include "os/wait.h"
#include "os/watch.h"
#include "project/snapshot.h"
#include "project/sources.h"

#include <stdatomic.h>

static const double snapshot_seconds = 1;
static const double settle_seconds = 0.03; // an editor saves a file in several steps

typedef struct {
    const WatchRequest *request;
    Live *live;
    FolderWatch watch;
    Arena *snapshot_arena;
    Snapshot snapshot;
    Stop *turn;
    atomic_bool has_run;
} Watching;

typedef enum { DISK_NONE, DISK_OTHER, DISK_CODE } DiskChange;

static DiskChange take_snapshot(Watching *watching) {
    const Config *config = watching->request->config;
    Arena *arena = arena_new();
    watch_take(&watching->watch);
    Snapshot snapshot = snapshot_of_project(arena, config, (Strings){0});
    Strings paths = snapshot_changes(arena, &watching->snapshot, &snapshot);
    DiskChange change = paths.count ? DISK_OTHER : DISK_NONE;
    array_each (path, &paths)
        if (language_of(*path) || sources_is_setting(config, *path))
            change = DISK_CODE;
    array_each (folder, &snapshot.folders)
        watch_add(&watching->watch, *folder);
    arena_free(watching->snapshot_arena);
    watching->snapshot_arena = arena;
    watching->snapshot = snapshot;
    return change;
}

// Another file, such as a log of this very output, must not cancel a run.
static void await_change(Watching *watching) {
    const Stop *stop = watching->request->stop;
    DiskChange change = DISK_NONE;
    while (change != DISK_CODE && !(change == DISK_OTHER && watching->has_run)) {
        struct pollfd watched[2] = {{.fd = watching->watch.events, .events = POLLIN}};
        if (stop_wait(stop, watched, 1, clock_now() + snapshot_seconds) == WAIT_STOPPED ||
            stop_wait(stop, watched, 0, clock_now() + settle_seconds) == WAIT_STOPPED)
            break;
        DiskChange next = take_snapshot(watching);
        change = MAX(change, next);
    }
    stop_cancel(watching->turn);
}

// A fix stands without its evidence, so a failure to find any is not told.
static void vet(const Watching *watching, Arena *arena, Patches offered) {
    const WatchRequest *watch = watching->request;
    size_t jobs = live_jobs(watch->options.jobs);
    Config config;
    EngineRequest request = {&config, watch->options.seed, jobs, clock_now(),
                             .stop = watching->turn};
    Patches patches = {0};
    array_append(arena, &patches, offered);
    if (!config_load(arena, watch->options.flags, &config) &&
        !engine_vet(arena, &request, (Sources){0}, patches) && !stop_is_due(watching->turn))
        watch->on_vetted(watch->listener.context, &patches);
}

static void run_loop(Watching *watching) {
    const WatchRequest *request = watching->request;
    Arena *arena = arena_new();
    FixResult result;
    const Error *error =
        live_run(watching->live, arena,
                 &(LiveRequest){LIVE_FIX_CHANGED, watching->turn, request->listener}, &result);
    if (!error && result.status == FIX_FIXED && request->on_vetted)
        vet(watching, arena, result.patches);
    request->on_end(request->listener.context, error);
    if (!stop_is_due(request->stop))
        live_prepare(watching->live);
    arena_free(arena);
    watching->has_run = true;
}

static void take_turn(void *context, size_t task, size_t lane) {
    (void)lane;
    (task == 0 ? run_loop : await_change)(context);
}

Error *engine_watch(Arena *arena, const WatchRequest *request) {
    Watching watching = {request, live_open(&request->options)};
    watch_open(&watching.watch);
    take_snapshot(&watching);
    Error *error = NULL;
    while (!error && !stop_is_due(request->stop)) {
        Arena *own = arena_new();
        error = error_copy(arena, stop_open(own, &watching.turn));
        watching.has_run = false;
        if (!error) {
            thread_run_tasks(2, 2, take_turn, &watching);
            stop_close(watching.turn);
        }
        arena_free(own);
    }
    live_close(watching.live);
    watch_close(&watching.watch);
    arena_free(watching.snapshot_arena);
    return error;
}
