// Finds out which tests a run's denials belong to, by running the suspects again in ever smaller
// groups. That needs nothing from a runner, and so holds for all. Those tests are then set aside.
#include "oracle/session/denied.h"

#include "oracle/session/private.h"
#include "os/file.h"
#include "project/sources.h"

// After that many runs a group is blamed as a whole: to set a test aside is never a wrong verdict.
enum { MOST_RUNS_FOR_FAILURES = 24, MOST_RUNS_FOR_SKIPS = 8 };
enum { SLOWDOWN = 3 }; // that a suspect's next run is allowed
enum { MOST_NOTES = 5 };

// A test, and the denial that is to blame for its failing or being skipped.
typedef struct {
    const Probe *probe;
    size_t index;   // among the session's probes, or SIZE_MAX for a test that was skipped
    double seconds; // that it took, unless it ran out of them
    Denial denial;
} Blame;

typedef Array(Blame) Blames;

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
} Attribution;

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

void denied_start_recording(const Session *session) {
    Arena *arena = arena_new();
    Boxes boxes = boxes_of(session, arena);
    array_each (box, &boxes)
        box_listen(*box);
    arena_free(arena);
}

static Denials take_denials(const Session *session, Arena *arena) {
    Denials denials = {0};
    Boxes boxes = boxes_of(session, arena);
    array_each (box, &boxes)
        box_take_denials(*box, arena, &denials);
    return denials;
}

// The first that no runaway program causes, unlike a bound that is passed; or NULL.
static const Denial *first_certain(Denials denials) {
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
} RerunResult;

static bool is_a_case(const Session *session, const Blame *suspect) {
    return suspect->index != SIZE_MAX && suite_oracle(&session->suite, suspect->index);
}

// `group` is one case, or any number of tests.
static Error *run_again(const Attribution *search, const Build *build, Blames group,
                        RerunResult *rerun) {
    const Session *session = search->session;
    Arena *arena = search->arena;
    size_t first = group.items[0].index;
    bool is_case = is_a_case(session, group.items);
    PlainRun run = {.seconds = session_hasty_limit(session),
                    .output_limit =
                        is_case ? suite_output_limit(&session->suite, first) : TEST_OUTPUT_LIMIT,
                    .is_selective = !is_case};
    array_each (suspect, &group) {
        array_push(arena, &run.probes, *suspect->probe);
        run.seconds = MAX(run.seconds, SLOWDOWN * suspect->seconds);
    }
    Reports reports = {0};
    denied_start_recording(session);
    Error *error = lane_run_plain(session_lane(session, 0), arena, build, &run, &reports);
    *rerun = (RerunResult){take_denials(session, arena)};
    array_each (report, &reports) {
        const Outcome *outcome = &report->outcome;
        if (is_case ? suite_judge(&session->suite, arena, first, outcome).verdict == VERDICT_PASS
                    : outcome->ending == ENDING_EXIT && outcome->code == 0)
            map_add(arena, &rerun->passed, str_of(report->probe.name));
    }
    return error && (is_case || error->kind != ERROR_PROJECT) ? error : NULL;
}

static Error *run_with_wide_heaps(const Attribution *search, Blames group, RerunResult *rerun) {
    Boxes boxes = boxes_of(search->session, search->arena);
    array_each (box, &boxes)
        box_widen_heaps(*box, true);
    Error *error = run_again(search, &search->build, group, rerun);
    array_each (box, &boxes)
        box_widen_heaps(*box, false);
    return error;
}

// A runner may name a test's module in place of its file. NULL when there is no such file.
static const char *file_of(const Attribution *search, const Probe *probe) {
    const Target *target = session_target(search->session);
    if (!probe->file || target->editable.count == 0)
        return NULL;
    const char *paths[] = {probe->file, format(search->arena, "%s%s", probe->file,
                                               path_extension(target->editable.items[0]))};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (*paths[i] != '/' &&
            file_facts(path_join(search->arena, target->config->root, paths[i])).is_regular)
            return paths[i];
    return NULL;
}

// Runs one test with all of the project's code emptied, that of its tests and their set-up too.
// What is denied even then is the doing of the runner or its plug-ins, such as a check for updates.
static Error *learn_background(Attribution *search, Blame *test) {
    const Session *session = search->session;
    Arena *arena = search->arena;
    const char *file = file_of(search, test->probe);
    if (search->knows_background || !file || session_runner(session)->builds_in_tree)
        return NULL;
    search->knows_background = true;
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
    RerunResult rerun = {0};
    if (!error && empty.succeeded)
        error = run_again(search, &empty, (Blames){test, 1}, &rerun);
    search->background = rerun.denials;
    search->is_built = false;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static Error *build_again(Attribution *search) {
    if (search->is_built)
        return NULL;
    search->is_built = true;
    search->build = (Build){search->build.files};
    return session_build_variant(search->session, session_lane(search->session, 0), search->arena,
                                 &search->build);
}

// A test may skip itself because of a server that a plug-in has not reached.
static const Denial *first_own(const Attribution *search, Denials denials, bool was_skipped) {
    array_each (denial, &denials) {
        const Denial *anyway = denials_find(search->background, denial);
        bool is_server = denial->kind == DENIAL_ADDRESS || denial->kind == DENIAL_SOCKET;
        if (denial->kind == DENIAL_HEAP)
            continue;
        if (!anyway || denial->count > anyway->count || (was_skipped && is_server))
            return denial;
    }
    return NULL;
}

static void blame(const Attribution *search, Blame suspect, const Denial *denial) {
    suspect.denial = *denial;
    array_push(search->arena, search->blames, suspect);
}

static Error *narrow(Attribution *search, Blames group) {
    if (group.count == 0)
        return NULL;
    bool was_skipped = group.items[0].index == SIZE_MAX;
    RerunResult rerun;
    TRY(build_again(search));
    TRY(run_again(search, &search->build, group, &rerun));
    search->runs_left -= search->runs_left > 0;
    if (first_own(search, rerun.denials, was_skipped) && !is_a_case(search->session, group.items))
        TRY(learn_background(search, group.items));
    TRY(build_again(search));
    const Denial *own = first_own(search, rerun.denials, was_skipped);
    if (own && group.count > 1 && search->runs_left > 1) {
        size_t half = group.count / 2;
        TRY(narrow(search, (Blames){group.items, half}));
        return narrow(search, (Blames){group.items + half, group.count - half});
    }
    // A runaway allocation is the code's fault, so only passing with more memory tells them apart.
    const Denial *heap = own ? NULL : denials_find(rerun.denials, &(Denial){DENIAL_HEAP, ""});
    if (heap)
        TRY(run_with_wide_heaps(search, group, &rerun));
    // Otherwise, one that passes now has failed through what was denied to another.
    const Denial *cause = own ? own : heap ? heap : search->denials.items;
    array_each (suspect, &group)
        if (own || (!was_skipped && map_get(&rerun.passed, str_of(suspect->probe->name))))
            blame(search, *suspect, cause);
    return NULL;
}

// Finds those of the baseline's failures, and of `skipped`, that meet a denial of their own. If
// there were suspects, the first lane is left with the baseline's build.
static Error *find_blames(const Session *session, Arena *arena, Reports skipped, Denials denials,
                          Blames *blames) {
    const Examination *examination = &session->baseline;
    Attribution search = {session, arena, examination->build, .denials = denials, .blames = blames};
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
        if (!suite_oracle(&session->suite, probe))
            array_push(arena, &tests, suspect);
        else if (!suite_made_oracle(&session->suite, probe))
            TRY(narrow(&search, (Blames){&suspect, 1}));
        else if (first_certain(denials))
            blame(&search, suspect, first_certain(denials));
    }
    search.runs_left = MOST_RUNS_FOR_FAILURES;
    TRY(narrow(&search, tests));
    Blames skips = {0};
    for (size_t i = 0; denials.count && i < skipped.count; i++)
        array_push(arena, &skips, (Blame){&skipped.items[i].probe, SIZE_MAX});
    search.runs_left = MOST_RUNS_FOR_SKIPS;
    return narrow(&search, skips);
}

static const char *reason_for(Arena *arena, const Denial *denial) {
    switch (denial->kind) {
    case DENIAL_ADDRESS:
    case DENIAL_SOCKET: return format(arena, "tried to reach %s, which darn blocks", denial->what);
    case DENIAL_WRITE: return format(arena, "tried to write %s, which darn blocks", denial->what);
    case DENIAL_MOVE:
        return format(arena, "tried to move %s, which the mounts of darn's box prevent",
                      denial->what);
    case DENIAL_PRIVILEGE: return format(arena, "tried to %s, which darn blocks", denial->what);
    case DENIAL_HEAP:
    case DENIAL_MEMORY: return "took more memory than darn allows";
    case DENIAL_PROCESSES: return "started more processes or threads than darn allows";
    case DENIAL_DISK: break;
    }
    return "wrote more than darn allows";
}

static const char *quoted(Arena *arena, const char *path) {
    return format(arena, "['%s']", str_replace(arena, str_of(path), STR("'"), STR("''")).data);
}

// What to put in `allow`, or NULL when nothing would help.
static const char *setting_for(const Session *session, Arena *arena, const Denial *denial) {
    Permits permits = box_confinement(session_lane(session, 0)->box).permits;
    const char *root = session_config(session)->root;
    switch (denial->kind) {
    case DENIAL_ADDRESS: return "network: true";
    case DENIAL_SOCKET: return format(arena, "sockets: %s", quoted(arena, denial->place));
    case DENIAL_WRITE:
        return path_beneath(root, denial->place) || path_beneath(denial->place, root)
                   ? NULL
                   : format(arena, "writes: %s", quoted(arena, denial->place));
    case DENIAL_HEAP:
    case DENIAL_MEMORY: return format(arena, "memory: %s", size_text(arena, 2 * permits.memory));
    case DENIAL_PROCESSES: return format(arena, "processes: %zu", 4 * permits.processes);
    case DENIAL_DISK: return format(arena, "disk: %s", size_text(arena, 4 * permits.disk));
    default: return NULL;
    }
}

// A sentence with a space before it, or "".
static const char *remedy_for(const Session *session, Arena *arena, const Denial *denial) {
    const char *setting = setting_for(session, arena, denial);
    if (setting)
        return format(arena, " If it needs to, put `allow: {%s}` in darn.yml.", setting);
    return denial->kind == DENIAL_MOVE ? " DARN_WORKSPACE=copy has no such mounts." : "";
}

static Strings notes_on_blames(const Session *session, Arena *arena, Blames blames) {
    Strings notes = {0};
    Denials told = {0};
    array_each (blame, &blames) {
        if (denials_find(told, &blame->denial) || notes.count == MOST_NOTES)
            continue;
        denials_add(arena, &told, blame->denial);
        size_t others = 0;
        array_each (other, &blames)
            others += other != blame && denials_find((Denials){&other->denial, 1}, &blame->denial);
        bool is_made = blame->index != SIZE_MAX && suite_made_oracle(&session->suite, blame->index);
        array_push(arena, &notes,
                   format(arena, "The %s %s %s%s, so it was set aside%s.%s",
                          is_made ? "check" : session->suite.noun, blame->probe->name,
                          blame->index == SIZE_MAX ? "was skipped after it " : "",
                          reason_for(arena, &blame->denial),
                          others ? format(arena, ", with %zu more", others) : "",
                          remedy_for(session, arena, &blame->denial)));
    }
    return notes;
}

static const char *note_on_command(const Session *session, Arena *arena, const Denial *denial) {
    return format(arena, "A command %s.%s", reason_for(arena, denial),
                  remedy_for(session, arena, denial));
}

// Without its server a test may not even be defined, or may pass and have tried nothing.
static void note_unblamed_servers(Session *session, Arena *arena, Denials denials, Blames blames) {
    array_each (denial, &denials) {
        bool is_told = denial->kind != DENIAL_ADDRESS && denial->kind != DENIAL_SOCKET;
        array_each (blame, &blames)
            is_told |= blame->denial.kind == denial->kind;
        if (!is_told && session->denial_notes.count < MOST_NOTES)
            array_push(arena, &session->denial_notes, note_on_command(session, arena, denial));
    }
}

static void set_aside(Session *session, Arena *arena, Blames blames) {
    array_each (blame, &blames) {
        bool was_skipped = blame->index == SIZE_MAX;
        const char *reason = reason_for(arena, &blame->denial);
        array_push(
            arena, &session->set_aside,
            (SetAside){blame->probe->name,
                       was_skipped ? format(arena, "was skipped after it %s", reason) : reason,
                       remedy_for(session, arena, &blame->denial), was_skipped});
        if (was_skipped)
            continue;
        session->baseline.failing -= session_was_failing(session, blame->index);
        session_set_aside(session, blame->index);
        session->baseline.outcomes[blame->index].output = str_of(reason);
    }
    strings_append(arena, &session->denial_notes, notes_on_blames(session, arena, blames));
}

Error *denied_set_aside(Session *session, Arena *arena, Error *error) {
    Denials denials = take_denials(session, arena);
    session->set_aside = (SetAsides){0};
    session->denial_notes = (Strings){0};
    for (size_t i = 0; error && error->kind == ERROR_PROJECT && i < MIN(denials.count, MOST_NOTES);
         i++)
        error->hint = format(arena, "%s\n%s", error->hint,
                             note_on_command(session, arena, &denials.items[i]));
    TRY(error);
    Blames blames = {0};
    TRY(find_blames(session, arena, session->skipped, denials, &blames));
    set_aside(session, arena, blames);
    note_unblamed_servers(session, arena, denials, blames);
    return NULL;
}

Error *denied_set_aside_more(Session *session, Arena *arena) {
    Denials denials = take_denials(session, arena);
    Blames blames = {0};
    TRY(find_blames(session, arena, (Reports){0}, denials, &blames));
    set_aside(session, arena, blames);
    return NULL;
}

void denied_set_aside_generated(Session *session, Arena *arena) {
    const Denial *denial = first_certain(take_denials(session, arena));
    Blames blames = {0};
    Map named = {0};
    for (size_t probe = 0; denial && probe < session_probe_count(session); probe++) {
        const Probe *made = session_probe(session, probe);
        if (!suite_made_oracle(&session->suite, probe) || !session_was_failing(session, probe))
            continue;
        if (map_add(arena, &named, str_of(made->name)))
            array_push(arena, &blames, (Blame){made, probe, .denial = *denial});
        session_set_aside(session, probe);
    }
    set_aside(session, arena, blames);
}
