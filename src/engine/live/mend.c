// The first search sees only the changed files and the tests that have just run, so that it ends
// soon. What it finds is offered at once and then checked against every test. If that refutes a
// fix, or there is none, a search follows that knows more.
#include "engine/live/focus.h"
#include "engine/live/private.h"
#include "engine/patch.h"
#include "repair/search.h"

#include <string.h>

static const double narrow_share = 0.25; // of the search's time, for the changed files alone
static const double short_check_seconds = 1;
static const double target_seconds = 0.1; // of failing tests, in the first search

typedef struct {
    Patch patch;
    bool is_withdrawn;
} Suggestion;

typedef Array(Suggestion *) Suggestions;

typedef struct {
    Run *run;
    Program program; // that is being searched
    bool *filters;   // by probe: it takes part in the search
    bool *targets;   // likewise: a fix must mend it
    SearchResult found;
    Map known;           // of Suggestion, by its version's hash
    Suggestions offered; // the best first
    size_t shown;        // of the search's patches
    double seconds;      // for the search, until its clock has started
    bool has_withdrawn;
    bool is_sparing; // only the nearest tests take part
} Mending;

static bool needs_fix(const Run *run, size_t probe) {
    return enrolled_fails(&run->project->roster.tests[probe]) &&
           !probe_passed_unexpectedly(run->session, probe);
}

// Failures that were there before the edit must not stand in the way of undoing what it broke.
static size_t choose_targets(Mending *mending) {
    const Run *run = mending->run;
    const Roster *roster = &run->project->roster;
    bool wants_all = run->request->goal == LIVE_FIX_ALL;
    bool has_regression = run_has_regression(run);
    size_t count = 0;
    for (int is_lenient = wants_all; is_lenient < 2 && count == 0; is_lenient++) {
        for (size_t probe = 0; probe < roster->probes.count; probe++) {
            const Enrolled *test = &roster->tests[probe];
            bool is_concerned = has_regression ? test->has_passed : !test->is_mapped;
            mending->targets[probe] =
                needs_fix(run, probe) && run->has_run[probe] && (is_lenient || is_concerned);
            count += mending->targets[probe];
        }
    }
    return count;
}

// One fault may fail hundreds of tests. The full check demands them all.
static void spare_tests(Mending *mending) {
    const Project *project = mending->run->project;
    const Enrolled *tests = project->roster.tests;
    const Enrolled *first = NULL;
    double seconds = 0;
    for (size_t probe = 0; probe < project->roster.probes.count; probe++) {
        if (!mending->targets[probe])
            continue;
        first = first ? first : &tests[probe];
        double loading = tests[probe].home == first->home
                             ? 0
                             : session_runner(mending->run->session)->seconds_per_file;
        mending->targets[probe] =
            first == &tests[probe] || seconds + tests[probe].seconds + loading <= target_seconds;
        seconds += mending->targets[probe] ? tests[probe].seconds + loading : 0;
    }
    array_each (probe, &project->likely)
        mending->filters[*probe] = true;
}

static bool passes(const Enrolled *test) {
    return test->judgement.verdict == VERDICT_PASS && !test->is_missing;
}

// The search takes a probe that is set aside for none of its business. Returns the others.
static Probes show_probes(const Mending *mending) {
    const Run *run = mending->run;
    const Roster *roster = &run->project->roster;
    Session *session = run->session;
    Probes shown = {0};
    for (int is_passing = 0; is_passing < 2; is_passing++) {
        for (size_t probe = 0; probe < roster->probes.count; probe++) {
            const Enrolled *test = &roster->tests[probe];
            bool is_shown = passes(test) ? mending->filters[probe] ||
                                               (run->has_run[probe] && !mending->is_sparing)
                                         : mending->targets[probe];
            session_record(session, probe, session_outcome(session, probe), test->judgement);
            if (!is_shown)
                session_set_aside(session, probe);
            else if (passes(test) == is_passing)
                array_push(run->arena, &shown, roster->probes.items[probe]);
        }
    }
    return shown;
}

// Makes the program of the editable documents, or only those that changed. NULL when none did.
static const Focus *gather_program(Mending *mending, bool is_narrow) {
    const Run *run = mending->run;
    const Texts *texts = &run->project->texts;
    Program *program = &mending->program;
    *program = (Program){session_target(run->session)};
    Closeness focus = {0};
    bool has_focus = false;
    array_each (document, &texts->documents) {
        if (is_narrow && !focus_is_on(run->arena, *document))
            continue;
        const Unit *unit = project_add_unit(run->project, run->arena, *document, program);
        has_focus |= unit && focus_add(run->arena, *document, unit, &focus);
    }
    return has_focus && run->request->goal != LIVE_FIX_ALL ? focus.items : NULL;
}

static void offer(Mending *mending, const Finding *finding, Suggestions *offered) {
    const Project *project = mending->run->project;
    Arena *arena = project->offer_arena;
    // What was withdrawn as a whole fix may come back as a partial one.
    uint64_t hash = version_hash(finding->version) + (finding->failing > 0);
    Suggestion *suggestion = map_get(&mending->known, KEY_OF(hash));
    if (!suggestion) {
        suggestion = NEW(arena, Suggestion);
        suggestion->patch =
            patch_of(arena, mending->run->session, &mending->program, finding, false);
        array_each (file, &suggestion->patch.files) {
            const Document *document = map_get(&project->texts.by_path, str_of(file->path));
            file->is_buffer = document->is_buffer;
        }
        map_put(arena, &mending->known, KEY_OF(hash), suggestion);
    }
    if (!suggestion->is_withdrawn)
        array_push(arena, offered, suggestion);
}

static void tell_offered(const Mending *mending) {
    Run *run = mending->run;
    run->result->patches = (Patches){0};
    array_each (suggestion, &mending->offered)
        if (!(*suggestion)->is_withdrawn)
            array_push(run->project->offer_arena, &run->result->patches, (*suggestion)->patch);
    run_tell_fixes(run);
}

static void offer_findings(Mending *mending, bool is_final) {
    const Findings *findings = &mending->found.findings;
    Suggestions fixes = {0};
    array_each (finding, &findings->patches)
        if (fixes.count < mending->run->live->options.top)
            offer(mending, finding, &fixes);
    if (is_final && findings->patches.count == 0 && findings->partials.count)
        offer(mending, findings->partials.items, &fixes);
    mending->shown = findings->patches.count;
    if (fixes.count == 0)
        return;
    mending->offered = fixes;
    tell_offered(mending);
}

static void on_progress(void *context, uint64_t candidates) {
    (void)candidates;
    Mending *mending = context;
    // The clock starts with the first verdicts, since a cold worker may need long to load.
    Stop *stop = mending->run->request->stop;
    if (mending->seconds > 0)
        stop_set_deadline(stop, clock_now() + MIN(stop_seconds_left(stop), mending->seconds));
    mending->seconds = 0;
    if (mending->found.findings.patches.count != mending->shown)
        offer_findings(mending, false);
}

static void on_first_patch(void *context, const Finding *patch) {
    (void)patch;
    offer_findings(context, false);
}

// Its own time running out is no error, nor is a program that is too little to be measured.
static Error *search_within(Mending *mending, const Ground *ground, bool is_narrow) {
    Run *run = mending->run;
    Stop *stop = run->request->stop;
    double deadline = clock_now() + stop_seconds_left(stop);
    mending->seconds = run->live->options.search_seconds * (is_narrow ? narrow_share : 1);
    // Confirming a partial fix would use up the runner that waits for the whole one.
    SearchOptions options = {
        run->live->options.top,    mending, on_progress, on_first_patch, &run->project->vetter,
        .skips_partial = is_narrow};
    mending->shown = 0;
    Error *error = search_run(ground, &options, &mending->found);
    stop_set_deadline(stop, deadline);
    run->result->stats.candidates += mending->found.candidates;
    const Spectrum *spectrum = mending->found.spectrum;
    // A kept worker may be the cause.
    if (spectrum && (spectrum->is_blind || spectrum->disagreements))
        session_rest(run->session);
    return stop_is_due(stop)                     ? stop_error(stop, run->arena)
           : error && error->kind == ERROR_INPUT ? error
                                                 : NULL;
}

static Error *search(Mending *mending, bool is_narrow) {
    Run *run = mending->run;
    Session *session = run->session;
    const Focus *focus = gather_program(mending, is_narrow);
    if ((is_narrow && !focus) || mending->program.units.count == 0)
        return NULL;
    run_tell_progress(run, "searching");
    // What this search excludes lives in its own arena, and so must not join the project's list.
    Exclusions excluded = run->project->excluded;
    excluded.capacity = excluded.count;
    const char *unbuilt = NULL;
    Ground ground = {session,  &mending->program, arena_new(),   &excluded,
                     &unbuilt, .shares = true,    .focus = focus};
    // Objections take seconds, so they are left to the full check.
    session_begin_run(session,
                      &(SessionRunOptions){show_probes(mending), .skips_objections = true});
    Error *error = error_copy(run->arena, search_within(mending, &ground, is_narrow));
    session_end_run(session);
    if (!error)
        offer_findings(mending, !is_narrow);
    arena_free(ground.arena);
    return error;
}

// An objection counts only when the buffers do not draw one by themselves.
static Error *is_objected_to(const Run *run, Arena *arena, const Build *build, bool *is_objected) {
    const Target *target = session_target(run->session);
    const Lane *lane = session_lane(run->session, 0);
    Box *box = lane->spares.count ? array_last(&lane->spares).box : lane->box;
    Build unfixed = {0};
    array_each (file, &build->files) {
        const Document *document = map_get(&run->project->texts.by_path, str_of(file->path));
        array_push(arena, &unfixed.files, document->now->outline.source);
    }
    const Build *builds[] = {build, &unfixed};
    const char *objections[] = {NULL, NULL};
    for (size_t i = 0; target->runner->object && i < 2 && (i == 0 || objections[0]); i++) {
        Build whole = build_with_unsaved(arena, target, builds[i]);
        TRY(box_restore(box, arena));
        TRY(build_put_files(arena, box, &whole));
        TRY(session_object(run->session, box, arena, &whole, &objections[i]));
    }
    *is_objected = objections[0] && !(objections[1] && strcmp(objections[0], objections[1]) == 0);
    return NULL;
}

// The tests that a fix must pass. Without spares, those of the search have run the user's way.
static Indexes tests_for_check(const Mending *mending, Arena *arena, const Patch *fix) {
    const Run *run = mending->run;
    const Roster *roster = &run->project->roster;
    Indexes probes = {0};
    bool is_all_known = session_lane(run->session, 0)->spares.count == 0;
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        const Enrolled *test = &roster->tests[probe];
        bool is_owed = mending->targets[probe] || (needs_fix(run, probe) && test->has_passed);
        if (!passes(test) && !(is_owed && fix->still_failing.count == 0))
            continue;
        array_push(arena, &probes, probe);
        is_all_known &= session_verdict(run->session, probe) != VERDICT_FLAKY;
    }
    return is_all_known ? (Indexes){0} : probes;
}

static Error *check(Mending *mending, Arena *arena, Suggestion *suggestion) {
    Patch *fix = &suggestion->patch;
    const Run *run = mending->run;
    Session *session = run->session;
    Examination examination = {.build = {patch_sources(arena, fix), .succeeded = true}};
    Indexes probes = tests_for_check(mending, arena, fix);
    session_begin_run(session, &(SessionRunOptions){.saves_standby = true});
    Error *error = probes.count
                       ? session_examine(session, session_lane(session, 0), arena,
                                         examination.build.files, probes, true, &examination)
                       : NULL;
    session_end_run(session);
    TRY(error);
    array_each (probe, &probes) {
        Verdict verdict = examination.judgements[*probe].verdict;
        mending->filters[*probe] |= verdict != VERDICT_PASS && verdict != VERDICT_BROKEN;
    }
    bool is_refuted = examination.failing || !examination.build.succeeded;
    if (!is_refuted)
        TRY(is_objected_to(run, arena, &examination.build, &is_refuted));
    fix->is_confirmed = !is_refuted;
    suggestion->is_withdrawn = is_refuted;
    mending->has_withdrawn |= is_refuted;
    return NULL;
}

// Checks the fixes on offer, until `most` of them are confirmed.
static Error *check_fixes(Mending *mending, size_t most) {
    Run *run = mending->run;
    array_each (each, &mending->offered) {
        Suggestion *suggestion = *each;
        if (most && !suggestion->patch.is_confirmed && !suggestion->is_withdrawn) {
            run_tell_progress(run, "confirming");
            Arena *scratch = arena_new();
            Error *error = error_copy(run->arena, check(mending, scratch, suggestion));
            arena_free(scratch);
            TRY(error);
            tell_offered(mending);
        }
        most -= most && suggestion->patch.is_confirmed;
    }
    return NULL;
}

static bool has_whole_fix(const Run *run) {
    const Patches *fixes = &run->result->patches;
    return fixes->count && fixes->items[0].still_failing.count == 0;
}

static double suite_seconds(const Roster *roster) {
    double seconds = 0;
    for (size_t probe = 0; probe < roster->probes.count; probe++)
        seconds += roster->tests[probe].seconds;
    return seconds;
}

static Error *attempt(Mending *mending, bool is_narrow) {
    Run *run = mending->run;
    mending->has_withdrawn = false;
    if (choose_targets(mending) == 0)
        return NULL;
    if (mending->is_sparing)
        spare_tests(mending);
    TRY(search(mending, is_narrow));
    mending->is_sparing = false;
    // Runners that start would slow a short check, and after a long one they would come too late.
    if (suite_seconds(&run->project->roster) > short_check_seconds)
        project_prepare_spares(run->project);
    TRY(check_fixes(mending, 1));
    project_prepare_spares(run->project);
    TRY(run_examine_due(run, false));
    return check_fixes(mending, SIZE_MAX);
}

// Tests that failed only after the search began are mended too, or the check would have said so.
static void complete_offers(const Mending *mending) {
    const Run *run = mending->run;
    const Roster *roster = &run->project->roster;
    Arena *arena = run->project->offer_arena;
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        const Enrolled *test = &roster->tests[probe];
        if (!needs_fix(run, probe) || !test->has_passed || mending->targets[probe])
            continue;
        array_each (fix, &run->result->patches)
            if (fix->still_failing.count == 0)
                array_push(arena, &fix->fixes,
                           str_terminated(arena, str_of(roster->probes.items[probe].name)));
    }
}

Error *run_mend(Run *run) {
    Project *project = run->project;
    size_t count = project->roster.probes.count;
    Mending mending = {run, .filters = NEW_ARRAY(run->arena, bool, count),
                       .targets = NEW_ARRAY(run->arena, bool, count)};
    mending.is_sparing = project->likely.count && !run->live->options.runs_all_tests &&
                         run->request->goal == LIVE_FIX_CHANGED &&
                         !session_spare_lane(run->session);
    TRY(attempt(&mending, true));
    if (mending.has_withdrawn)
        TRY(attempt(&mending, true));
    for (int round = 0; round < 2 && !has_whole_fix(run) && (round == 0 || mending.has_withdrawn);
         round++)
        TRY(attempt(&mending, false));
    complete_offers(&mending);
    if (run->result->patches.count)
        run_tell_fixes(run);
    return NULL;
}
