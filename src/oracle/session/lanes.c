// The lanes of a session: running tasks on them, and keeping them warm between runs.
#include "oracle/session/private.h"

#include "os/file.h"
#include "os/thread.h"

#include <assert.h>

size_t session_lane_count(const Session *session) {
    return session->only_lane ? 1 : session->shared->lane_count;
}

Lane *session_lane(const Session *session, size_t index) {
    assert(index < session_lane_count(session));
    return session->only_lane ? session->only_lane : &session->shared->lanes[index];
}

Lane *session_spare_lane(const Session *session) {
    return session->shared->spare;
}

void session_rest(const Session *session) {
    for (size_t i = 0; i < session_lane_count(session); i++)
        lane_end_workers(session_lane(session, i));
}

void session_prepare_standby(Session *session, Probes likely) {
    Spares spares = session->shared->lanes->spares;
    Arena *scratch = arena_new();
    Target target = *session_target(session);
    target.expected = likely;
    for (size_t i = 0; i + 1 < spares.count; i++)
        if (spare_prepare(&spares.items[i], scratch, &target))
            spare_end_runner(&spares.items[i]);
    arena_free(scratch);
}

void session_prepare_workers(Session *session, Probes likely, bool is_loaded) {
    Arena *scratch = arena_new();
    Build build = {.switched = true};
    bool is_built = false;
    session_begin_run(session, &(SessionRunOptions){likely});
    for (size_t i = 0; i < session_lane_count(session) && session_runner(session)->keeps_worker;
         i++) {
        Lane *lane = session_lane(session, i);
        if (lane->worker && (is_loaded || lane->busy_until > 0))
            continue;
        is_built = is_built || (!lane_build(lane, scratch, &build) && build.succeeded);
        if (!is_built || lane_load_ahead(lane, scratch, &build))
            lane_end_workers(lane);
    }
    session_end_run(session);
    arena_free(scratch);
}

void session_discard_workers(Session *session) {
    const Lane *first = session->shared->lanes;
    session_rest(session);
    array_each (spare, &first->spares)
        spare_end_runner(spare);
    Arena *scratch = arena_new();
    Strings shelves = box_shelves(first->box, scratch);
    array_each (shelf, &shelves)
        file_remove(path_join(scratch, *shelf, "cache"));
    arena_free(scratch);
}

SessionWork session_work(const Session *session) {
    SessionWork work = {0};
    for (size_t i = 0; session && i < session->shared->box_count; i++) {
        work.executions += session->shared->lanes[i].executions;
        work.builds += session->shared->lanes[i].builds;
    }
    return work;
}

typedef struct {
    const Session *session;
    SessionTask *run;
    void *context;
    Arena **arenas; // by lane
    Error **errors; // by lane
} TaskPool;

static void run_task(void *context, size_t task, size_t lane) {
    TaskPool *pool = context;
    if (pool->errors[lane])
        return;
    arena_reset(pool->arenas[lane]);
    pool->errors[lane] =
        pool->run(pool->context, task, session_lane(pool->session, lane), pool->arenas[lane]);
}

Error *session_run_tasks(const Session *session, Arena *arena, size_t tasks, SessionTask *run,
                         void *context) {
    TaskPool pool = {session, run, context, NEW_ARRAY(arena, Arena *, session_lane_count(session)),
                     NEW_ARRAY(arena, Error *, session_lane_count(session))};
    for (size_t lane = 0; lane < session_lane_count(session); lane++)
        pool.arenas[lane] = arena_new();
    thread_run_tasks(session_lane_count(session), tasks, run_task, &pool);
    Error *error = NULL;
    for (size_t lane = 0; lane < session_lane_count(session); lane++) {
        error = error ? error : error_copy(arena, pool.errors[lane]);
        arena_free(pool.arenas[lane]);
    }
    return error;
}
