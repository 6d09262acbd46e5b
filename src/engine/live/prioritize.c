// A runner that is slow to start has one plain run ready, which must find the failure. So when more
// tests are due than that run should take, the warm worker tries them first. Its verdicts only
// decide the order.
#include "engine/live/private.h"

#include "oracle/schema/build.h"

static const double trial_seconds = 1.5, patient_seconds = 1, slowdown = 16;

static Error *find_failure(LiveRun *run, Arena *scratch, Indexes probes) {
    const Session *session = run->session;
    TestMap *map = &run->project->map;
    Build build = {.switched = true};
    TRY(lane_build(session_lane(session, 0), run->arena, &build));
    for (size_t i = 0; build.succeeded && i < probes.count; i++) {
        size_t probe = probes.items[i];
        Trial trial = {&build, .probe = session_probe(session, probe), .step_limit = UINT64_MAX,
                       .seconds = patient_seconds + map->tests[probe].seconds * slowdown,
                       .output_limit = suite_output_limit(session_suite(session), probe)};
        Outcome outcome;
        arena_reset(scratch);
        TRY(lane_run(session_lane(session, 0), scratch, &trial, false, &outcome));
        if (suite_judge(session_suite(session), scratch, probe, &outcome).verdict != VERDICT_PASS) {
            test_map_make_due(map, probe, DUE_FAILING, NULL);
            break;
        }
    }
    return NULL;
}

Error *live_prioritize(LiveRun *run, double batch_seconds, TestPriority least) {
    Session *session = run->session;
    const TestMap *map = &run->project->map;
    Indexes due_soon = live_choose_batch(run, trial_seconds, least);
    if (!session_runner(session)->keeps_worker ||
        session_runner(session)->seconds_per_file < batch_seconds ||
        due_soon.count == live_choose_batch(run, batch_seconds, least).count)
        return NULL;
    Indexes probes = {0};
    SessionRunOptions options = {0};
    array_each (probe, &due_soon) {
        const TestEntry *test = &map->tests[*probe];
        if (test_entry_fails(test) || test->is_opaque || map->probes.items[*probe].is_plain_only)
            continue;
        array_push(run->arena, &probes, *probe);
        array_push(run->arena, &options.expected, map->probes.items[*probe]);
    }
    Arena *scratch = arena_new();
    session_begin_run(session, &options);
    Error *error = error_copy(run->arena, find_failure(run, scratch, probes));
    arena_free(scratch);
    switched_release(session);
    session_end_run(session);
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
