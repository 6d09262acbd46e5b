// A runner that is slow to start has one plain run ready, which must find the failure. So when more
// tests are due than that run should take, the warm worker tries them first. Its verdicts only
// decide the order.
#include "engine/live/private.h"

#include "oracle/schema/build.h"

static const double scouting_seconds = 1.5, patient_seconds = 1, slowdown = 16;

static Error *find_failure(Run *run, Arena *scratch, Indexes probes) {
    const Session *session = run->session;
    Roster *roster = &run->project->roster;
    Build build = {.switched = true};
    TRY(lane_build(session_lane(session, 0), run->arena, &build));
    for (size_t i = 0; build.succeeded && i < probes.count; i++) {
        size_t probe = probes.items[i];
        Trial trial = {&build, .probe = session_probe(session, probe), .step_limit = UINT64_MAX,
                       .seconds = patient_seconds + roster->tests[probe].seconds * slowdown,
                       .output_limit = suite_output_limit(session_suite(session), probe)};
        Outcome outcome;
        arena_reset(scratch);
        TRY(lane_run(session_lane(session, 0), scratch, &trial, false, &outcome));
        if (suite_judge(session_suite(session), scratch, probe, &outcome).verdict != VERDICT_PASS) {
            roster_make_due(roster, probe, NEAR_FAILING, NULL);
            break;
        }
    }
    return NULL;
}

Error *run_scout(Run *run, double wave_seconds) {
    Session *session = run->session;
    const Roster *roster = &run->project->roster;
    Indexes near = run_choose_wave(run, scouting_seconds);
    if (!session_runner(session)->keeps_worker ||
        session_runner(session)->seconds_per_file < wave_seconds ||
        near.count == run_choose_wave(run, wave_seconds).count)
        return NULL;
    Indexes probes = {0};
    SessionRunOptions options = {0};
    array_each (probe, &near) {
        const Enrolled *test = &roster->tests[*probe];
        if (enrolled_fails(test) || test->is_opaque || roster->probes.items[*probe].is_plain_only)
            continue;
        array_push(run->arena, &probes, *probe);
        array_push(run->arena, &options.expected, roster->probes.items[*probe]);
    }
    Arena *scratch = arena_new();
    session_begin_run(session, &options);
    Error *error = error_copy(run->arena, find_failure(run, scratch, probes));
    arena_free(scratch);
    switched_release(session);
    session_end_run(session);
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
