// One run: from the texts to the changes, the tests that are due, their verdicts, fixes and the
// map. What is due is kept in the roster, so a run that is cancelled loses nothing.
#include "engine/live/private.h"
#include "engine/live/select.h"

#include "lang/language.h"
#include "os/file.h"

#include <math.h>
#include <string.h>

static const double first_wave_seconds = 0.08;

Error *run_begin(Run *run) {
    Live *live = run->live;
    if (!live->stop)
        TRY(stop_open(live->arena, &live->stop));
    stop_follow(live->stop, run->request->stop);
    Project *project = live->project;
    bool is_stale = atomic_exchange(&live->has_new_dependencies, false);
    if (project && (is_stale || project->roster.probes.count == 0 ||
                    !texts_update(&project->texts, run->arena,
                                  inbox_read(&live->inbox, run->arena, project->config.root))))
        project_close(live);
    if (!live->project) {
        Error *error = project_open(live, run->arena);
        if (error)
            project_close(live);
        TRY(error);
    }
    project = run->project = live->project;
    run->session = project->current;
    run->graph = (Graph){run->arena, &project->texts};
    session_set_unsaved(run->session, texts_overlay(&project->texts, run->arena, false));
    live->unsaved = texts_overlay(&project->texts, run->arena, true);
    run->result->baseline.runner = session_target(run->session)->title;
    run->result->baseline.noun = session_suite(run->session)->noun;
    run->has_run = NEW_ARRAY(run->arena, bool, project->roster.probes.count);
    if (project->roster.probes.count)
        roster_lend(&project->roster, run->arena, run->session);
    run->work = session_work(run->session);
    return NULL;
}

// Whether C is whole only its compiler can say, since it may be written in macros.
static Str half_typed(const Run *run) {
    array_each (each, &run->project->texts.documents) {
        const Document *document = *each;
        const Outline *now = &document->now->outline;
        if (now->errors > document->selected->outline.errors && !document_is_compiled(document))
            return str_of(format(run->arena, "%s:%u does not parse", document->path,
                                 text_line_number(now->source.bytes, now->first_error)));
    }
    return (Str){0};
}

static void select_changed(Run *run) {
    Project *project = run->project;
    Revisions revisions = {0};
    bool has_header = false;
    array_each (each, &project->texts.documents) {
        Document *document = *each;
        if (document->selected == document->now)
            continue;
        array_push(run->arena, &revisions,
                   (Revised){document, &document->selected->outline, document->selected->unit});
        has_header |= language_is_header(document->path);
    }
    select_tests(&run->graph, &project->sightings, revisions, &project->roster,
                 &run->result->selection);
    array_each (revised, &revisions)
        document_advance(revised->document, &revised->document->selected);
    texts_trim(&project->texts, has_header);
}

static void make_due(Run *run, bool searches) {
    Roster *roster = &run->project->roster;
    LiveGoal goal = run->request->goal;
    bool has_changed = run->result->selection.changed.count > 0;
    for (size_t probe = 0; probe < roster->probes.count; probe++) {
        Enrolled *test = &roster->tests[probe];
        if (goal == LIVE_FIX_ALL || goal == LIVE_REFRESH_ALL)
            roster_make_due(roster, probe, NEAR_FILE, "all tests were asked for");
        if (run->live->options.runs_all_tests && has_changed)
            roster_make_due(roster, probe, NEAR_FILE, "test selection is off");
        if (searches && enrolled_fails(test))
            roster_make_due(roster, probe, test->has_passed || test->due ? NEAR_FAILING : NEAR_FILE,
                            test->due ? NULL : "failed last time");
        test->is_mapped &= goal != LIVE_REFRESH_ALL;
    }
}

static void tell_selection(Run *run) {
    const Listener *listener = &run->request->listener;
    if (listener->on_selection)
        listener->on_selection(listener->context, &run->result->selection);
}

// The first run of a project, which has no tests to select from.
static Error *start(Run *run) {
    run_tell_progress(run, "testing");
    Error *error = run_discover(run);
    if (error && error->kind == ERROR_PROJECT && run->live->unsaved.count) {
        run->result->incomplete = str_of(error->message);
        return NULL;
    }
    TRY(error);
    select_list(run->arena, &run->project->roster, "has not run yet", &run->result->selection);
    tell_selection(run);
    run_tell_failures(run);
    return NULL;
}

// Runs what is due until there is something to mend.
static Error *test_until_failure(Run *run) {
    Project *project = run->project;
    tell_selection(run);
    run_tell_progress(run, "testing");
    size_t before = run->result->stats.tests_run;
    TRY(run_discover(run));
    bool has_discovered = run->result->stats.tests_run > before;
    if (has_discovered)
        run_tell_failures(run);
    bool is_all = run->live->options.runs_all_tests || run->request->goal != LIVE_FIX_CHANGED;
    if (run->result->incomplete.size || (has_discovered && run_has_regression(run) && !is_all))
        return NULL;
    if (!is_all)
        TRY(run_scout(run, first_wave_seconds));
    Indexes wave = run_choose_wave(run, is_all ? (double)INFINITY : first_wave_seconds);
    if (wave.count && !is_all) {
        project->likely.count = 0;
        array_append(project->arena, &project->likely, wave);
    }
    TRY(run_examine(run, wave, !is_all));
    if (run_has_regression(run))
        return NULL;
    project_prepare_spares(project);
    return run_examine_due(run, true);
}

// What has broken nothing is no longer a suspect, unless it is work on a test that still fails.
static void forget_suspects(const Run *run) {
    const Roster *roster = &run->project->roster;
    for (size_t probe = 0; probe < roster->probes.count; probe++)
        if (enrolled_fails(&roster->tests[probe]) &&
            (roster->tests[probe].has_passed || !roster->tests[probe].is_mapped))
            return;
    array_each (document, &run->project->texts.documents)
        document_advance(*document, &(*document)->good);
}

static Error *mend(Run *run) {
    Project *project = run->project;
    FixResult *result = run->result;
    if (result->failures.count)
        TRY(run_mend(run));
    else
        run_tell_fixes(run);
    TRY(run_examine_due(run, false));
    forget_suspects(run);
    project->offers = result->patches;
    project->needs_search = false;
    bool is_fixed = result->patches.count && result->patches.items[0].still_failing.count == 0;
    result->status = result->failures.count == 0 ? FIX_PASSING
                     : is_fixed                  ? FIX_FIXED
                     : result->patches.count     ? FIX_PARTIAL
                                                 : FIX_UNFIXED;
    return NULL;
}

static void drop_offers(Project *project) {
    arena_free(project->offer_arena);
    project->offer_arena = arena_new();
    project->offers = (Patches){0};
    project->needs_search = true;
}

static Error *loop(Run *run) {
    TRY(run_begin(run));
    Project *project = run->project;
    FixResult *result = run->result;
    LiveGoal goal = run->request->goal;
    bool is_first = project->roster.probes.count == 0;
    if (goal != LIVE_FIX_ALL && (result->incomplete = half_typed(run)).size)
        return NULL;
    select_changed(run);
    if (result->selection.changed.count || goal == LIVE_FIX_ALL || project->needs_search ||
        !run_move_offers(run))
        drop_offers(project);
    bool searches = project->needs_search && (goal == LIVE_FIX_CHANGED || goal == LIVE_FIX_ALL);
    make_due(run, searches);
    select_list(run->arena, &project->roster, NULL, &result->selection);
    result->failures = roster_failures(&project->roster, run->arena, &project->texts);
    if (goal == LIVE_FIX_CHANGED && !searches && result->selection.tests.count == 0) {
        run_tell_failures(run);
        run_tell_fixes(run);
        result->status = FIX_UNCHANGED;
        return NULL;
    }
    project->runs++;
    TRY(is_first ? start(run) : test_until_failure(run));
    if (result->incomplete.size)
        return NULL;
    if (result->stats.tests_run == 0)
        run_tell_failures(run);
    TRY(searches ? mend(run) : run_examine_due(run, false));
    result->status = searches ? result->status : FIX_REFRESHED;
    return NULL;
}

static void count_work(const Run *run) {
    Stats *stats = &run->result->stats;
    SessionWork work = session_work(run->session);
    stats->executions = work.executions - run->work.executions;
    stats->builds = work.builds - run->work.builds;
    stats->seconds = clock_now() - run->started;
}

static Error *conclude(Run *run) {
    const Listener *listener = &run->request->listener;
    FixResult *result = run->result;
    result->status = result->incomplete.size ? FIX_INCOMPLETE : result->status;
    result->baseline.set_aside = roster_set_aside(&run->project->roster, run->arena);
    result->notes = run->session ? session_target(run->session)->notes : (Strings){0};
    count_work(run);
    if (listener->on_result)
        listener->on_result(listener->context, result);
    if (result->status == FIX_INCOMPLETE || result->status == FIX_UNCHANGED)
        return NULL;
    project_prepare_spares(run->project);
    return run_measure(run);
}

Error *live_run(Live *live, Arena *arena, const LiveRequest *request, FixResult *result) {
    *result = (FixResult){
        FIX_CANCELLED,
        .stats = {.failures_seconds = -1, .first_patch_seconds = -1, .confirmed_seconds = -1}};
    arena_free(live->run_arena);
    live->run_arena = arena_new();
    Run run = {live, .arena = live->run_arena, .request = request, .result = result,
               .started = clock_now()};
    Error *error = loop(&run);
    error = error ? error : conclude(&run);
    if (live->stop)
        stop_follow(live->stop, NULL);
    count_work(&run);
    if (!error || error->kind == ERROR_STOPPED)
        return NULL;
    // Whatever went wrong, a fresh start does not inherit it.
    error = error_copy(arena, error);
    project_close(live);
    *result = (FixResult){FIX_CANCELLED, .stats = result->stats};
    return error;
}
