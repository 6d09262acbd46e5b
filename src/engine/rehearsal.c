#include "engine/rehearsal.h"

#include "os/file.h"
#include "os/thread.h"
#include "project/manifests.h"
#include "project/sources.h"
#include "repair/hangs.h"
#include "repair/loops.h"

#include <signal.h>

typedef struct {
    const Session *session;
    CallsRequest requests[2];
    Arena *arenas[2];
    Recording *recordings[2];
    bool overlaps;
    Error *errors[2];
} Stage;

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
    Stage *stage = context;
    size_t side = 1 - task;
    stage->errors[side] =
        calls_record(stage->arenas[side], stage->session,
                     session_lane(stage->session, side % session_lane_count(stage->session)),
                     &stage->requests[side], stage->recordings[side]);
}

static bool passes(const Report *report) {
    return report->outcome.ending == ENDING_EXIT && report->outcome.code == 0;
}

static Map verdicts_of(Arena *arena, Reports reports) {
    Map verdicts = {0};
    array_each (report, &reports)
        map_put(arena, &verdicts, str_of(report->probe.name), report);
    return verdicts;
}

static Strings flipped_tests(Arena *arena, const Rehearsal *rehearsal) {
    Map old = verdicts_of(arena, rehearsal->old.reports);
    Map again = verdicts_of(arena, rehearsal->again.reports);
    Strings names = {0};
    array_each (report, &rehearsal->new.reports) {
        const Report *before = map_get(&old, str_of(report->probe.name));
        const Report *repeated = map_get(&again, str_of(report->probe.name));
        if (before && passes(before) != passes(report) &&
            (!repeated || passes(repeated) == passes(before)))
            array_push(arena, &names, str_terminated(arena, str_of(report->probe.name)));
    }
    return names;
}

// Says whether anything differs.
static bool tally(Arena *arena, AlteredList functions, Rehearsal *rehearsal) {
    rehearsal->flipped = flipped_tests(arena, rehearsal);
    bool differs = rehearsal->flipped.count > 0;
    for (size_t i = 0; i < functions.count; i++) {
        const Node *const *nodes = functions.items[i].nodes;
        if (nodes[0] && nodes[1])
            rehearsal->tallies[i] = calls_compare(arena, i, nodes, rehearsal->old.calls,
                                                  rehearsal->again.calls, rehearsal->new.calls);
        differs |= rehearsal->tallies[i].differences.count > 0;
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
static Error *find_slow_test(Arena *arena, const Stage *stage, size_t side, bool *is_slow) {
    Probes late = {0};
    array_each (report, &stage->recordings[side]->reports)
        if (hangs_may_be_slow(&report->outcome))
            array_push(arena, &late, report->probe);
    if (late.count == 0 || *is_slow)
        return NULL;
    LoopFinding *findings;
    TRY(loops_find_endless(stage->session, arena, stage->requests[side].files, late, &findings));
    for (size_t i = 0; i < late.count; i++)
        *is_slow |= !findings[i].is_endless;
    // The old version's build has to be the first lane's last.
    Build *old = NEW(arena, Build);
    *old = (Build){stage->recordings[0]->build->files, stage->recordings[0]->build->switched};
    stage->recordings[0]->build = old;
    return lane_build(session_lane(stage->session, 0), arena, old);
}

static Error *wait_for_slow_tests(Arena *arena, Stage *stage) {
    bool is_slow = false;
    for (size_t side = 0; side < 2; side++)
        TRY(find_slow_test(arena, stage, side, &is_slow));
    if (!is_slow)
        return NULL;
    stage->requests[0].is_patient = stage->requests[1].is_patient = true;
    thread_run_tasks(stage->overlaps ? session_lane_count(stage->session) : 1, 2, record_task,
                     stage);
    return stage->errors[1] ? stage->errors[1] : stage->errors[0];
}

static size_t count_unloaded(const Recording *recording) {
    size_t count = 0;
    array_each (report, &recording->reports)
        count += report->outcome.failed_to_load;
    return count;
}

static Error *perform(Arena *arena, Stage *stage, const Changeset *changeset, AlteredList functions,
                      Rehearsal *rehearsal) {
    const Session *session = stage->session;
    stage->requests[0].files = with_tests_of(arena, changeset->old_files, changeset->new_files);
    stage->requests[1].files = changeset->new_files;
    thread_run_tasks(stage->overlaps ? session_lane_count(session) : 1, 2, record_task, stage);
    TRY(stage->errors[1]);
    bool was_silent = rehearsal->old.calls.count == 0 && rehearsal->new.calls.count > 0;
    bool lacks_files = count_unloaded(&rehearsal->old) > count_unloaded(&rehearsal->new);
    if (stage->errors[0] ? stage->errors[0]->kind == ERROR_PROJECT : was_silent || lacks_files) {
        stage->requests[0].files = changeset->old_files;
        record_task(stage, 1, 0);
    }
    TRY(stage->errors[0]);
    TRY(wait_for_slow_tests(arena, stage));
    rehearsal->has_run = true;
    if (!tally(arena, functions, rehearsal))
        return NULL;
    stage->requests[0].tests = quick_tests(arena, rehearsal->old.reports);
    rehearsal->again.build = rehearsal->old.build;
    if (stage->requests[0].tests.count)
        TRY(calls_record_again(arena, session, session_lane(session, 0), &stage->requests[0],
                               &rehearsal->again));
    tally(arena, functions, rehearsal);
    return NULL;
}

Error *rehearse(Arena *arena, const Request *request, const Session *session, bool overlaps,
                const Changeset *changeset, AlteredList functions, const Changed *changed,
                Strings *notes, Rehearsal *rehearsal) {
    // The second arena is for the other thread.
    Stage stage = {session,
                   {{.marks = changed->old}, {.marks = changed->new}},
                   {arena, arena_child(arena)},
                   {&rehearsal->old, &rehearsal->new},
                   overlaps};
    for (size_t side = 0; side < 2; side++)
        array_each (function, &functions)
            array_push(arena, &stage.requests[side].functions, function->nodes[side]);
    if (request->listener.on_progress)
        request->listener.on_progress(request->listener.context, "running the tests", NULL);
    const Error *error = perform(arena, &stage, changeset, functions, rehearsal);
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
    array_push(arena, notes, format(arena, "The tests could not be used: %s", error->message));
    return NULL;
}
