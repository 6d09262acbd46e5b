#include "oracle/blame.h"

#include "os/file.h"
#include "project/sources.h"

// After that many runs a group is blamed as a whole: to set a test aside is never a wrong verdict.
enum { MOST_RUNS_FOR_FAILURES = 24, MOST_RUNS_FOR_SKIPS = 8 };
enum { SLOWDOWN = 3 }; // that a suspect's next run is allowed

typedef struct {
    const Session *session;
    Arena *arena;
    Build build;
    bool is_built; // that is the last build of the lane
    Denials denials;
    bool knows_background;
    Denials background; // what the runner is denied with no test and none of the project's code
    size_t runs_left;
    Blames *blames;
} Inquiry;

typedef Array(Box *) Boxes;

static Boxes boxes_of(const Session *session, Arena *arena) {
    Boxes boxes = {0};
    array_push(arena, &boxes, session_lane(session, 0)->box);
    array_each (spare, &session_lane(session, 0)->spares)
        array_push(arena, &boxes, spare->box);
    if (session_spare_lane(session) && session_spare_lane(session) != session_lane(session, 0))
        array_push(arena, &boxes, session_spare_lane(session)->box);
    return boxes;
}

void blame_listen(const Session *session) {
    Arena *arena = arena_new();
    Boxes boxes = boxes_of(session, arena);
    array_each (box, &boxes)
        box_listen(*box);
    arena_free(arena);
}

Denials blame_take_denials(const Session *session, Arena *arena) {
    Denials denials = {0};
    Boxes boxes = boxes_of(session, arena);
    array_each (box, &boxes)
        box_take_denials(*box, arena, &denials);
    return denials;
}

const Denial *blame_first_certain(Denials denials) {
    array_each (denial, &denials)
        if (denial->kind == DENIAL_ADDRESS || denial->kind == DENIAL_SOCKET ||
            denial->kind == DENIAL_WRITE)
            return denial;
    return NULL;
}

// What one more run of some suspects has shown.
typedef struct {
    Denials denials;
    Map passed; // names
} Rerun;

static Error *run_tests(const Inquiry *inquiry, const Build *build, Blames group, Rerun *rerun) {
    const Session *session = inquiry->session;
    Arena *arena = inquiry->arena;
    PlainRun run = {.seconds = session_hasty_limit(session),
                    .output_limit = TEST_OUTPUT_LIMIT,
                    .is_sparing = true};
    array_each (suspect, &group) {
        array_push(arena, &run.probes, *suspect->probe);
        run.seconds = MAX(run.seconds, SLOWDOWN * suspect->seconds);
    }
    Reports reports = {0};
    blame_listen(session);
    Error *error = lane_run_plain(session_lane(session, 0), arena, build, &run, &reports);
    rerun->denials = blame_take_denials(session, arena);
    array_each (report, &reports)
        if (report->outcome.ending == ENDING_EXIT && report->outcome.code == 0)
            map_add(arena, &rerun->passed, str_of(report->probe.name));
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static Error *run_case(const Inquiry *inquiry, const Blame *suspect, Rerun *rerun) {
    const Session *session = inquiry->session;
    Arena *arena = inquiry->arena;
    Reports reports = {0};
    Probe probe = *suspect->probe;
    PlainRun run = {{&probe, 1},
                    MAX(session_hasty_limit(session), SLOWDOWN * suspect->seconds),
                    suite_output_limit(session_suite(session), suspect->index)};
    blame_listen(session);
    Error *error = lane_run_plain(session_lane(session, 0), arena, &inquiry->build, &run, &reports);
    rerun->denials = blame_take_denials(session, arena);
    array_each (report, &reports)
        if (suite_judge(session_suite(session), arena, suspect->index, &report->outcome).verdict ==
            VERDICT_PASS)
            map_add(arena, &rerun->passed, str_of(probe.name));
    return error;
}

static bool is_case(const Inquiry *inquiry, const Blame *suspect) {
    return suspect->index != SIZE_MAX &&
           suite_duty(session_suite(inquiry->session), suspect->index);
}

static Error *run_again(const Inquiry *inquiry, Blames group, Rerun *rerun) {
    *rerun = (Rerun){0};
    return is_case(inquiry, group.items) ? run_case(inquiry, group.items, rerun)
                                         : run_tests(inquiry, &inquiry->build, group, rerun);
}

static Error *run_with_wide_heaps(const Inquiry *inquiry, Blames group, Rerun *rerun) {
    Boxes boxes = boxes_of(inquiry->session, inquiry->arena);
    array_each (box, &boxes)
        box_widen_heaps(*box, true);
    Error *error = run_again(inquiry, group, rerun);
    array_each (box, &boxes)
        box_widen_heaps(*box, false);
    return error;
}

// A runner may name a test's module in place of its file. NULL when there is no such file.
static const char *file_of(const Inquiry *inquiry, const Probe *probe) {
    const Target *target = session_target(inquiry->session);
    if (!probe->file || target->editable.count == 0)
        return NULL;
    const char *paths[] = {probe->file, format(inquiry->arena, "%s%s", probe->file,
                                               path_extension(target->editable.items[0]))};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (*paths[i] != '/' &&
            file_facts(path_join(inquiry->arena, target->config->root, paths[i])).is_regular)
            return paths[i];
    return NULL;
}

// Runs one test with all of the project's code emptied, that of its tests and their set-up too.
// What is denied even then is the doing of the runner or its plug-ins, such as a check for updates.
static Error *learn_background(Inquiry *inquiry, Blame *test) {
    const Session *session = inquiry->session;
    Arena *arena = inquiry->arena;
    const char *file = file_of(inquiry, test->probe);
    if (inquiry->knows_background || !file || session_runner(session)->builds_in_tree)
        return NULL;
    inquiry->knows_background = true;
    Build empty = {0};
    Strings paths =
        sources_find_all(arena, session_config(session)->root,
                         format(arena, "%s %s", path_extension(file),
                                path_extension(session_target(session)->editable.items[0])));
    array_push(arena, &paths, file);
    array_append(arena, &paths, session_target(session)->editable);
    Map seen = {0};
    array_each (path, &paths)
        if (map_add(arena, &seen, str_of(*path)))
            array_push(arena, &empty.files, (Source){*path, STR("")});
    Error *error = lane_build(session_lane(session, 0), arena, &empty);
    Rerun rerun = {0};
    if (!error && empty.succeeded)
        error = run_tests(inquiry, &empty, (Blames){test, 1}, &rerun);
    inquiry->background = rerun.denials;
    inquiry->is_built = false;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static Error *build_again(Inquiry *inquiry) {
    if (inquiry->is_built)
        return NULL;
    inquiry->is_built = true;
    Build *build = &inquiry->build;
    *build = (Build){build->files};
    TRY(lane_build(session_lane(inquiry->session, 0), inquiry->arena, build));
    return build->succeeded ? NULL : session_build_error(inquiry->session, inquiry->arena, build);
}

// A test may skip itself because of a server that a plug-in has not reached.
static const Denial *first_own(const Inquiry *inquiry, Denials denials, bool was_skipped) {
    array_each (denial, &denials) {
        const Denial *anyway = denials_find(inquiry->background, denial);
        bool is_server = denial->kind == DENIAL_ADDRESS || denial->kind == DENIAL_SOCKET;
        if (denial->kind == DENIAL_HEAP)
            continue;
        if (!anyway || denial->count > anyway->count || (was_skipped && is_server))
            return denial;
    }
    return NULL;
}

static void blame(const Inquiry *inquiry, Blame suspect, const Denial *denial) {
    suspect.denial = *denial;
    array_push(inquiry->arena, inquiry->blames, suspect);
}

static Error *narrow(Inquiry *inquiry, Blames group) {
    if (group.count == 0)
        return NULL;
    bool was_skipped = group.items[0].index == SIZE_MAX;
    Rerun rerun;
    TRY(build_again(inquiry));
    TRY(run_again(inquiry, group, &rerun));
    inquiry->runs_left -= inquiry->runs_left > 0;
    if (first_own(inquiry, rerun.denials, was_skipped) && !is_case(inquiry, group.items))
        TRY(learn_background(inquiry, group.items));
    TRY(build_again(inquiry));
    const Denial *own = first_own(inquiry, rerun.denials, was_skipped);
    if (own && group.count > 1 && inquiry->runs_left > 1) {
        size_t half = group.count / 2;
        TRY(narrow(inquiry, (Blames){group.items, half}));
        return narrow(inquiry, (Blames){group.items + half, group.count - half});
    }
    // A runaway allocation is the code's fault, so only passing with more memory tells them apart.
    const Denial *heap = own ? NULL : denials_find(rerun.denials, &(Denial){DENIAL_HEAP, ""});
    if (heap)
        TRY(run_with_wide_heaps(inquiry, group, &rerun));
    // Otherwise, one that passes now has failed through what was denied to another.
    const Denial *cause = own ? own : heap ? heap : inquiry->denials.items;
    array_each (suspect, &group)
        if (own || (!was_skipped && map_get(&rerun.passed, str_of(suspect->probe->name))))
            blame(inquiry, *suspect, cause);
    return NULL;
}

Error *blame_find(const Session *session, Arena *arena, const Examination *examination,
                  Reports skipped, Denials denials, Blames *blames) {
    Inquiry inquiry = {session, arena, examination->build, .denials = denials, .blames = blames};
    bool is_only_heap = denials.count == 1 && denials.items[0].kind == DENIAL_HEAP;
    Blames tests = {0};
    for (size_t probe = 0; denials.count && probe < session_probe_count(session); probe++) {
        Verdict verdict = examination->judgements[probe].verdict;
        Blame suspect = {session_probe(session, probe), probe,
                         verdict == VERDICT_TIMEOUT ? 0 : examination->outcomes[probe].seconds};
        // What has run out of time or memory gets more of both from hangs_settle.
        if (verdict == VERDICT_PASS || verdict >= VERDICT_FLAKY ||
            (verdict == VERDICT_TIMEOUT && is_only_heap))
            continue;
        if (!suite_duty(session_suite(session), probe))
            array_push(arena, &tests, suspect);
        else if (!suite_made_duty(session_suite(session), probe))
            TRY(narrow(&inquiry, (Blames){&suspect, 1}));
        else if (blame_first_certain(denials))
            blame(&inquiry, suspect, blame_first_certain(denials));
    }
    inquiry.runs_left = MOST_RUNS_FOR_FAILURES;
    TRY(narrow(&inquiry, tests));
    Blames skips = {0};
    for (size_t i = 0; denials.count && i < skipped.count; i++)
        array_push(arena, &skips, (Blame){&skipped.items[i].probe, SIZE_MAX});
    inquiry.runs_left = MOST_RUNS_FOR_SKIPS;
    return narrow(&inquiry, skips);
}
