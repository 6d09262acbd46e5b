#include "oracle/blame.h"

#include "os/file.h"

// After that many runs a group is blamed as a whole: to set a test aside is never a wrong verdict.
enum { MOST_RUNS_FOR_FAILURES = 24, MOST_RUNS_FOR_SKIPS = 8 };

typedef struct {
    const Lab *lab;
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

static Boxes boxes_of(const Lab *lab, Arena *arena) {
    Boxes boxes = {0};
    array_push(arena, &boxes, lab->lanes[0].box);
    array_each (spare, &lab->lanes[0].spares)
        array_push(arena, &boxes, spare->box);
    if (lab->spare && lab->spare != lab->lanes)
        array_push(arena, &boxes, lab->spare->box);
    return boxes;
}

void blame_listen(const Lab *lab) {
    Arena *arena = arena_new();
    Boxes boxes = boxes_of(lab, arena);
    array_each (box, &boxes)
        box_listen(*box);
    arena_free(arena);
}

Denials blame_take_denials(const Lab *lab, Arena *arena) {
    Denials denials = {0};
    Boxes boxes = boxes_of(lab, arena);
    array_each (box, &boxes)
        box_take_denials(*box, arena, &denials);
    return denials;
}

// Whether they run is of no concern, only what they are denied.
static Error *run_unjudged(const Inquiry *inquiry, const Build *build, Blames group,
                           Denials *denials) {
    const Lab *lab = inquiry->lab;
    PlainRun run = {.seconds = lab_hasty_limit(lab), .output_limit = TEST_OUTPUT_LIMIT};
    array_each (suspect, &group)
        array_push(inquiry->arena, &run.probes, *suspect->probe);
    blame_listen(lab);
    Error *error = lane_run_plain(lab->lanes, inquiry->arena, build, &run, &(Reports){0});
    *denials = blame_take_denials(lab, inquiry->arena);
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static Error *run_judged(const Inquiry *inquiry, Blames group, Examination *again,
                         Denials *denials) {
    const Lab *lab = inquiry->lab;
    Arena *arena = inquiry->arena;
    size_t room = suite_room(&lab->suite);
    *again = (Examination){inquiry->build, NEW_ARRAY(arena, Outcome, room),
                           NEW_ARRAY(arena, Judgement, room)};
    Indexes order = {0};
    array_each (suspect, &group) {
        array_push(arena, &order, suspect->index);
        again->judgements[suspect->index].verdict = VERDICT_BROKEN;
    }
    blame_listen(lab);
    Error *error = lab_examine_more(lab, lab->lanes, arena, order, false, again);
    *denials = blame_take_denials(lab, arena);
    return error;
}

// A runner may name a test's module in place of its file. NULL when there is no such file.
static const char *file_of(const Inquiry *inquiry, const Probe *probe) {
    const Target *target = &inquiry->lab->target;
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

// Runs one test with its file and all of the project's code emptied. What is denied even then is
// the doing of the runner or its plug-ins, such as a check for updates.
static Error *learn_background(Inquiry *inquiry, Blame *test) {
    const Lab *lab = inquiry->lab;
    Arena *arena = inquiry->arena;
    const char *file = file_of(inquiry, test->probe);
    if (inquiry->knows_background || !file || lab->target.runner->builds_in_tree)
        return NULL;
    inquiry->knows_background = true;
    Build empty = {0};
    array_push(arena, &empty.files, (Source){file, STR("")});
    array_each (path, &lab->target.editable)
        array_push(arena, &empty.files, (Source){*path, STR("")});
    Error *error = lane_build(lab->lanes, arena, &empty);
    if (!error && empty.succeeded)
        error = run_unjudged(inquiry, &empty, (Blames){test, 1}, &inquiry->background);
    inquiry->is_built = false;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static Error *build_again(Inquiry *inquiry) {
    if (inquiry->is_built)
        return NULL;
    inquiry->is_built = true;
    Build *build = &inquiry->build;
    *build = (Build){build->files};
    TRY(lane_build(inquiry->lab->lanes, inquiry->arena, build));
    return build->succeeded ? NULL : lab_build_error(inquiry->lab, inquiry->arena, build);
}

// A test may skip itself because of a server that the runner's set-up has not reached.
static const Denial *first_own(const Inquiry *inquiry, Denials denials, bool was_skipped) {
    array_each (denial, &denials) {
        const Denial *anyway = denials_find(inquiry->background, denial);
        bool is_server = denial->kind == DENIAL_ADDRESS || denial->kind == DENIAL_SOCKET;
        if (!anyway || denial->count > anyway->count || (was_skipped && is_server))
            return denial;
    }
    return NULL;
}

static void blame(const Inquiry *inquiry, const Blame *suspect, const Denial *denial) {
    array_push(inquiry->arena, inquiry->blames, (Blame){suspect->probe, suspect->index, *denial});
}

static Error *narrow(Inquiry *inquiry, Blames group) {
    if (group.count == 0)
        return NULL;
    bool was_skipped = group.items[0].index == SIZE_MAX;
    bool is_case = !was_skipped && suite_duty(&inquiry->lab->suite, group.items[0].index);
    Examination again = {0};
    Denials denials;
    TRY(build_again(inquiry));
    TRY(was_skipped ? run_unjudged(inquiry, &inquiry->build, group, &denials)
                    : run_judged(inquiry, group, &again, &denials));
    inquiry->runs_left -= inquiry->runs_left > 0;
    if (denials.count && !is_case)
        TRY(learn_background(inquiry, group.items));
    TRY(build_again(inquiry));
    const Denial *own = first_own(inquiry, denials, was_skipped);
    if (own && group.count > 1 && inquiry->runs_left > 1) {
        size_t half = group.count / 2;
        TRY(narrow(inquiry, (Blames){group.items, half}));
        return narrow(inquiry, (Blames){group.items + half, group.count - half});
    }
    array_each (suspect, &group) {
        // One that passes now has failed through what was denied to another.
        bool passes = again.judgements && again.judgements[suspect->index].verdict == VERDICT_PASS;
        if (own || passes)
            blame(inquiry, suspect, own ? own : inquiry->denials.items);
    }
    return NULL;
}

Error *blame_find(const Lab *lab, Arena *arena, const Examination *examination, Reports skipped,
                  Denials denials, Blames *blames) {
    Inquiry inquiry = {lab, arena, examination->build, .denials = denials, .blames = blames};
    Blames tests = {0};
    for (size_t probe = 0; denials.count && probe < lab->suite.probes.count; probe++) {
        Verdict verdict = examination->judgements[probe].verdict;
        Blame suspect = {&lab->suite.probes.items[probe], probe};
        if (verdict == VERDICT_PASS || verdict >= VERDICT_FLAKY)
            continue;
        if (suite_duty(&lab->suite, probe))
            TRY(narrow(&inquiry, (Blames){&suspect, 1}));
        else
            array_push(arena, &tests, suspect);
    }
    inquiry.runs_left = MOST_RUNS_FOR_FAILURES;
    TRY(narrow(&inquiry, tests));
    Blames skips = {0};
    for (size_t i = 0; denials.count && i < skipped.count; i++)
        array_push(arena, &skips, (Blame){&skipped.items[i].probe, SIZE_MAX});
    inquiry.runs_left = MOST_RUNS_FOR_SKIPS;
    return narrow(&inquiry, skips);
}
