// The project's tests, run on both versions of a change with the changed functions traced.
#include "engine/explain/review.h"

#include "os/file.h"
#include "os/thread.h"
#include "project/manifests.h"
#include "project/sources.h"
#include "repair/localise/hangs.h"
#include "repair/localise/loops.h"

#include <signal.h>

typedef struct {
    const Session *session;
    CallsRequest requests[2];
    Arena *arenas[2];
    CallRecording *recordings[2];
    size_t threads;
    Error *errors[2];
} Capture;

// A new test has to be listed in a build file too.
static bool belongs_to_tests(const char *path) {
    return sources_is_test(path) || str_is_one_of(str_of(path_name(path)), manifests_with_tests);
}

// One version with the tests of another.
static Sources with_tests_of(Arena *arena, Sources code, Sources tests) {
    Sources files = {0};
    array_each (file, &code)
        if (!belongs_to_tests(file->path))
            array_push(arena, &files, *file);
    array_each (file, &tests)
        if (belongs_to_tests(file->path))
            array_push(arena, &files, *file);
    return files;
}

// On one lane the old version comes last, so that it can run again.
static void record_task(void *context, size_t task, size_t thread) {
    (void)thread;
    Capture *capture = context;
    size_t side = 1 - task;
    capture->errors[side] =
        calls_record(capture->arenas[side], capture->session,
                     session_lane(capture->session, side % session_lane_count(capture->session)),
                     &capture->requests[side], capture->recordings[side]);
}

static Map verdicts_of(Arena *arena, Reports reports) {
    Map verdicts = {0};
    array_each (report, &reports)
        map_put(arena, &verdicts, str_of(report->probe.name), report);
    return verdicts;
}

static Strings flipped_tests(Arena *arena, const CapturedCalls *captured) {
    Map old = verdicts_of(arena, captured->old.reports);
    Map again = verdicts_of(arena, captured->again.reports);
    Strings names = {0};
    array_each (report, &captured->new.reports) {
        const Report *before = map_get(&old, str_of(report->probe.name));
        const Report *repeated = map_get(&again, str_of(report->probe.name));
        bool passes = outcome_succeeded(&report->outcome);
        if (before && outcome_succeeded(&before->outcome) != passes &&
            (!repeated || outcome_succeeded(&repeated->outcome) != passes))
            array_push(arena, &names, str_terminated(arena, str_of(report->probe.name)));
    }
    return names;
}

// Says whether anything differs.
static bool tally(Arena *arena, ChangedFunctions functions, CapturedCalls *captured) {
    captured->flipped = flipped_tests(arena, captured);
    bool differs = captured->flipped.count > 0;
    array_each (function, &functions) {
        size_t i = (size_t)(function - functions.items);
        const Node *const *nodes = function->nodes;
        if (nodes[0] && nodes[1])
            captured->tallies[i] = calls_compare(arena, i, nodes, captured->old.calls,
                                                 captured->again.calls, captured->new.calls);
        differs |= captured->tallies[i].differences.count > 0;
    }
    return differs;
}

static bool has_hung(const Outcome *outcome) {
    return outcome->ending == ENDING_TIMEOUT ||
           (outcome->ending == ENDING_SIGNAL && outcome->code == SIGPROF);
}

// A test that hung is not waited for twice, and neither are others that run with it.
static Probes quick_tests(Arena *arena, Reports reports) {
    Map hosts = {0};
    Probes tests = {0};
    array_each (report, &reports)
        if (has_hung(&report->outcome) && report->probe.host)
            map_add(arena, &hosts, KEY_OF(report->probe.host));
    array_each (report, &reports)
        if (!has_hung(&report->outcome) && !map_get(&hosts, KEY_OF(report->probe.host)))
            array_push(arena, &tests, report->probe);
    return tests;
}

// Sets `*is_slow` when a test of that version ran out of time, and is in no endless loop.
static Error *find_slow_test(Arena *arena, const Capture *capture, size_t side, bool *is_slow) {
    Probes late = {0};
    array_each (report, &capture->recordings[side]->reports)
        if (hangs_may_be_slow(&report->outcome))
            array_push(arena, &late, report->probe);
    if (late.count == 0 || *is_slow)
        return NULL;
    LoopFinding *findings;
    TRY(loops_find_endless(capture->session, arena, capture->requests[side].files, late,
                           &findings));
    for (size_t i = 0; i < late.count; i++)
        *is_slow |= !findings[i].is_endless;
    // The old version's build has to be the first lane's last.
    Build *old = NEW(arena, Build);
    *old = (Build){capture->recordings[0]->build->files, capture->recordings[0]->build->switched};
    capture->recordings[0]->build = old;
    return lane_build(session_lane(capture->session, 0), arena, old);
}

static Error *wait_for_slow_tests(Arena *arena, Capture *capture) {
    bool is_slow = false;
    for (size_t side = 0; side < 2; side++)
        TRY(find_slow_test(arena, capture, side, &is_slow));
    if (!is_slow)
        return NULL;
    capture->requests[0].is_patient = capture->requests[1].is_patient = true;
    thread_run_tasks(capture->threads, 2, record_task, capture);
    return capture->errors[1] ? capture->errors[1] : capture->errors[0];
}

static size_t count_unloaded(const CallRecording *recording) {
    size_t count = 0;
    array_each (report, &recording->reports)
        count += report->outcome.failed_to_load;
    return count;
}

static Error *perform(Arena *arena, Capture *capture, const Changeset *changeset,
                      ChangedFunctions functions, CapturedCalls *captured) {
    const Session *session = capture->session;
    capture->requests[0].files = with_tests_of(arena, changeset->old_files, changeset->new_files);
    capture->requests[1].files = changeset->new_files;
    thread_run_tasks(capture->threads, 2, record_task, capture);
    TRY(capture->errors[1]);
    bool was_silent = captured->old.calls.count == 0 && captured->new.calls.count > 0;
    bool lacks_files = count_unloaded(&captured->old) > count_unloaded(&captured->new);
    if (capture->errors[0] ? capture->errors[0]->kind == ERROR_PROJECT
                           : was_silent || lacks_files) {
        capture->requests[0].files = changeset->old_files;
        record_task(capture, 1, 0);
    }
    TRY(capture->errors[0]);
    TRY(wait_for_slow_tests(arena, capture));
    captured->has_run = true;
    if (!tally(arena, functions, captured))
        return NULL;
    capture->requests[0].tests = quick_tests(arena, captured->old.reports);
    captured->again.build = captured->old.build;
    if (capture->requests[0].tests.count)
        TRY(calls_record_again(arena, session, session_lane(session, 0), &capture->requests[0],
                               &captured->again));
    tally(arena, functions, captured);
    return NULL;
}

Error *review_capture(Review *review) {
    Arena *arena = review->arena;
    const Session *session = review->session;
    const Changeset *changeset = review->changeset;
    // The second arena is for the other thread.
    Capture capture = {session,
                       {{.marks = review->changed.old}, {.marks = review->changed.new}},
                       {arena, arena_child(arena)},
                       {&review->captured.old, &review->captured.new},
                       review->overlaps ? session_lane_count(session) : 1};
    for (size_t side = 0; side < 2; side++)
        array_each (function, &review->functions)
            array_push(arena, &capture.requests[side].functions, function->nodes[side]);
    engine_tell_progress(&review->request->listener, "running the tests", NULL);
    const Error *error = perform(arena, &capture, changeset, review->functions, &review->captured);
    if (!error || error->kind != ERROR_PROJECT)
        return error_copy(arena, error);
    // A version that does not build is the user's to mend; tracing that does not is darn's.
    for (size_t side = 0; side < 2; side++) {
        Build *build = NEW(arena, Build);
        build->files = side ? changeset->new_files : changeset->old_files;
        TRY(lane_build(session_lane(session, 0), arena, build));
        if (!build->succeeded)
            return versions_blame(arena, side, session_build_error(session, arena, build));
    }
    array_push(arena, &review->result->notes,
               format(arena, "The tests could not be used: %s", error->message));
    return NULL;
}
