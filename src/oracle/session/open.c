// Opening a session, and its options.
#include "oracle/session/private.h"

#include "base/embedded.h"
#include "oracle/reference.h"
#include "os/file.h"
#include "run/mixed.h"

#include <assert.h>

static const double hasty_case_seconds = 2, hasty_test_seconds = 4;
static const double patient_case_seconds = 10, patient_test_seconds = 60;
static const double longest_case_seconds = 60, longest_test_seconds = 300;

static Error *unpack_runtime(Arena *arena, SessionShared *shared) {
    shared->target.runtime = path_join(arena, box_shelf(shared->lanes[0].box), EMBEDDED_FOLDER);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        TRY(file_write_program(arena, path_join(arena, shared->target.runtime, file->path),
                               file->bytes));
    return NULL;
}

// Boxes without a network of their own share the machine's ports.
void session_limit_lanes(Session *session) {
    SessionShared *shared = session->shared;
    for (size_t i = 0; i < shared->box_count; i++)
        if (box_has_taken_port(shared->lanes[i].box))
            shared->lane_count = 1;
}

static Error *open_lanes(Arena *arena, const SessionOptions *options, size_t standby,
                         Session *session) {
    SessionShared *shared = session->shared;
    size_t working = options->lanes + standby;
    size_t boxes = working + (session->suite.comparer != NULL);
    WorkspaceOptions workspace = {shared->config->root, shared->target.editable, boxes,
                                  shared->stop, shared->config->permits};
    TRY(workspace_open(arena, &workspace, &shared->workspace));
    Lane *lanes = shared->lanes = NEW_ARRAY(arena, Lane, boxes);
    for (size_t i = 0; i < boxes; i++)
        lanes[i] = (Lane){&shared->target, workspace_box(shared->workspace, i), shared->stop};
    for (size_t i = 0; options->is_background && i < working; i++)
        box_lower_priority(lanes[i].box);
    for (size_t i = options->lanes; i < working; i++)
        array_push(arena, &lanes->spares, (Spare){lanes[i].box});
    shared->box_count = boxes;
    shared->lane_count = options->lanes;
    shared->spare = boxes > working ? &lanes[working] : NULL;
    return unpack_runtime(arena, shared);
}

Error *session_open(Arena *arena, const SessionOptions *options, Session **session) {
    Session *self = *session = NEW(arena, Session);
    self->shared = NEW(arena, SessionShared);
    *self->shared = (SessionShared){.config = options->config, .stop = options->stop};
    Target *target = &self->shared->target;
    TRY(target_detect(arena, options->config, target));
    target->seed = options->seed;
    size_t standby = target->runner->stand_by ? options->standby : 0;
    if (options->joins_tests)
        TRY(mixed_add_tests(arena, target));
    TRY(suite_open(arena, target, &self->suite));
    TRY(reference_supply_outputs(arena, target, options->stop, &self->suite));
    self->flavour = MIN(options->flavour, target->runner->flavours - 1);
    if (options->parent) {
        target->unsaved = session_target(options->parent)->unsaved;
        self->suite.reader.takes_any_status = options->parent->suite.reader.takes_any_status;
    }
    return open_lanes(arena, options, standby, self);
}

void session_close(Session *session) {
    if (!session)
        return;
    SessionShared *shared = session->shared;
    for (size_t i = 0; i < shared->box_count; i++) {
        array_each (spare, &shared->lanes[i].spares)
            spare_end_runner(spare);
        lane_end_workers(&shared->lanes[i]);
    }
    workspace_close(shared->workspace);
}

Session *session_fork(const Session *session, Arena *arena) {
    return arena_copy(arena, session, sizeof *session);
}

Session *session_on_lane(const Session *session, Arena *arena, Lane *lane) {
    Session *fork = session_fork(session, arena);
    fork->only_lane = lane;
    return fork;
}

void session_begin_run(Session *session, const SessionRunOptions *options) {
    SessionShared *shared = session->shared;
    assert(!shared->is_in_run);
    shared->is_in_run = true;
    shared->target.expected = options->expected;
    shared->skips_objections = options->skips_objections;
    shared->lanes->saves_spares = options->saves_standby;
    if (options->test_patterns.count) {
        shared->narrowed = *shared->config;
        shared->narrowed.test_patterns = options->test_patterns;
        shared->target.config = &shared->narrowed;
    }
}

void session_end_run(Session *session) {
    SessionShared *shared = session->shared;
    shared->is_in_run = shared->skips_objections = shared->lanes->saves_spares = false;
    shared->target.expected = (Probes){0};
    shared->target.config = shared->config;
}

void session_set_unsaved(Session *session, Sources files) {
    session->shared->target.unsaved = files;
}

const Target *session_target(const Session *session) {
    return &session->shared->target;
}

const Config *session_config(const Session *session) {
    return session->shared->target.config;
}

const Runner *session_runner(const Session *session) {
    return session->shared->target.runner;
}

Stop *session_stop(const Session *session) {
    return session->shared->stop;
}

size_t session_flavour(const Session *session) {
    return session->flavour;
}

void session_next_flavour(Session *session) {
    session->flavour++;
}

static double limit_for(const Session *session, double test_seconds, double case_seconds) {
    double chosen = session_config(session)->timeout;
    return chosen > 0 ? chosen : session_runner(session)->runs_tests ? test_seconds : case_seconds;
}

double session_hasty_limit(const Session *session) {
    return limit_for(session, hasty_test_seconds, hasty_case_seconds);
}

double session_patient_limit(const Session *session) {
    return limit_for(session, patient_test_seconds, patient_case_seconds);
}

double session_longest_limit(const Session *session) {
    return limit_for(session, longest_test_seconds, longest_case_seconds);
}
