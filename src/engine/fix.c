// `darn fix`: the first run, the search, and the assessment of what it found.
#include "engine/fix/fix.h"
#include "engine/assess/assess.h"
#include "engine/relations.h"
#include "engine/result/notes.h"
#include "engine/result/patch.h"
#include "oracle/prompts.h"
#include "repair/rank/rank.h"
#include "repair/search/search.h"
#include "repair/tuning.h"
#include "run/diagnostics.h"

#include <math.h>

enum { SUSPICIOUS_LINES = 5, FIRST_SUSPECTS = 3 };

typedef struct {
    EngineRun run;
    const FixOptions *options;
    FixResult *result;
    EngineStats besides; // the work of assessments, and of an earlier search
} Fix;

static void update_stats(Fix *fix, uint64_t candidates) {
    EngineStats *stats = &fix->result->stats;
    SessionWork work = session_work(fix->run.session);
    *stats = (EngineStats){
        fix->besides.candidates + candidates, fix->besides.executions + work.executions,
        fix->besides.builds + work.builds, .seconds = clock_now() - fix->run.request->started,
        .first_patch_seconds = stats->first_patch_seconds};
}

static void on_progress(void *context, uint64_t candidates) {
    Fix *fix = context;
    update_stats(fix, candidates);
    engine_tell_progress(&fix->run.request->listener, "searching", &fix->result->stats);
}

static void on_spectrum(void *context, const Spectrum *spectrum) {
    const Fix *fix = context;
    const EngineRun *run = &fix->run;
    const EngineListener *listener = &run->request->listener;
    if (!listener->on_suspects || fix->options->only_hints || spectrum->failure)
        return;
    SuspiciousLines lines = suspects_list(run, spectrum, NULL, FIRST_SUSPECTS);
    if (lines.count)
        listener->on_suspects(listener->context, &lines);
}

static void on_first_patch(void *context, const Finding *finding) {
    Fix *fix = context;
    const EngineListener *listener = &fix->run.request->listener;
    EngineStats *stats = &fix->result->stats;
    update_stats(fix, stats->candidates - fix->besides.candidates);
    stats->first_patch_seconds = stats->seconds;
    const EngineRun *run = &fix->run;
    Patch patch = patch_of(run->arena, run->session, &run->program, finding, true);
    if (listener->on_patches && !fix->options->only_hints)
        listener->on_patches(listener->context, &(Patches){&patch, 1}, stats);
}

static void note_slow_probes(const EngineRun *run, Strings *notes) {
    for (size_t probe = 0; probe < session_probe_count(run->session); probe++) {
        if (session_outcome(run->session, probe)->ending == ENDING_TIMEOUT &&
            session_was_failing(run->session, probe)) {
            array_push(run->arena, notes,
                       format(run->arena,
                              "%s did not end within %.1f s and counts as hanging. If it is only "
                              "slow, raise `timeout` in darn.yml.",
                              session_probe(run->session, probe)->name,
                              session_outcome(run->session, probe)->seconds));
            return;
        }
    }
}

static AssessCandidates candidates_of(const EngineRun *run, FindingList findings, Patch *patches) {
    Arena *arena = run->arena;
    FileChanges recent =
        findings.count > 1 ? recent_changes(arena, run->request) : (FileChanges){0};
    AssessCandidates candidates = {0};
    for (size_t i = 0; i < findings.count; i++) {
        const Version *version = findings.items[i].version;
        patches[i] = patch_of(arena, run->session, &run->program, &findings.items[i], true);
        patches[i].is_confirmed = true;
        patches[i].hints = patch_hints(arena, version);
        double recency =
            recent_is_touched(arena, recent, &patches[i]) ? rank_weight(FEATURE_RECENT_LINE) : 0;
        array_push(arena, &candidates,
                   (AssessCandidate){version->files,
                                     version->cost + findings.items[i].penalty + recency,
                                     version->steps.count, i});
    }
    return candidates;
}

static bool mends_presumed_hang(const EngineRun *run, const Patch *patch) {
    array_each (name, &patch->fixes)
        if (strings_contain(run->presumed_hangs, *name))
            return true;
    return false;
}

// As in "the program git", when a test that the patch mends failed for want of it.
static const char *lack_behind(const EngineRun *run, const Patch *patch) {
    array_each (name, &patch->fixes)
        if (session_count_unsearched(run->session) == 0 && map_get(&run->lacking, str_of(*name)))
            return map_get(&run->lacking, str_of(*name));
    return NULL;
}

// A test that the box keeps from passing may pass outside it, so a patch could break it unseen.
static bool has_denied_tests(const EngineRun *run) {
    array_each (test, &run->baseline.set_aside)
        if (!test->fails_anywhere)
            return true;
    return false;
}

static void limit_strength(const EngineRun *run, bool is_partial, Patch *patch) {
    PatchAssessment *assessment = &patch->assessment;
    const char *lack = lack_behind(run, patch);
    if (is_partial) {
        assessment->strength = STRENGTH_WEAK;
        assessment->reason = "it mends only part of the fault";
    } else if (lack) {
        assessment->strength = STRENGTH_WEAK;
        assessment->reason = format(run->arena, "it may only hide that %s is missing", lack);
    } else if (mends_presumed_hang(run, patch)) {
        assessment->strength = STRENGTH_WEAK;
        assessment->reason = "what it mends may be only slow";
    } else if (has_denied_tests(run) && assessment->strength > STRENGTH_FAIR) {
        assessment->strength = STRENGTH_FAIR;
        assessment->reason = "what was set aside has not judged it";
    }
}

// Lists the best patch of each behaviour.
static Error *choose_patches(Fix *fix, const SearchResult *found) {
    const FixOptions *options = fix->options;
    EngineRun *run = &fix->run;
    FixResult *result = fix->result;
    FindingList findings = found->findings.patches;
    bool is_partial =
        findings.count == 0 && findings_remainder(&found->findings) == REMAINDER_RELATED;
    if (findings.count == 0)
        findings = found->findings.partials;
    if (is_partial)
        findings.count = MIN(findings.count, 1);
    Patch *patches = NEW_ARRAY(run->arena, Patch, findings.count);
    AssessCandidates candidates = candidates_of(run, findings, patches);
    AssessRequest request = {run->request,
                             run->session,
                             &run->program,
                             found->spectrum ? found->spectrum->flavour : 0,
                             options->top,
                             .is_decided = validator_is_decisive(&run->validator),
                             .is_static = options->no_vetting || options->takes_first ||
                                          stop_is_due(run->request->stop),
                             .stats = &fix->besides};
    if (candidates.count)
        engine_tell_progress(&run->request->listener, "vetting the patches", &result->stats);
    session_rest(run->session);
    Error *error =
        assess_patches(run->arena, &request, &candidates, &result->distinguishing_inputs);
    array_each (candidate, &candidates) {
        Patch patch = patches[candidate->serial];
        patch.assessment = candidate->assessment;
        limit_strength(run, is_partial, &patch);
        if (candidate->is_dropped && options->only_hints)
            continue;
        if (candidate->is_dropped)
            array_push(run->arena, &result->notes,
                       format(run->arena, "A patch (%s) was dropped: it %s.", patch.summary,
                              patch.assessment.doubt));
        else if (patch.assessment.rank == patch.assessment.group &&
                 result->patches.count < options->top)
            array_push(run->arena, &result->patches, patch);
    }
    return error;
}

static void conclude(Fix *fix, const SearchResult *found) {
    FixResult *result = fix->result;
    const EngineRun *run = &fix->run;
    const Finding *partial = found->findings.partials.items;
    if (result->patches.count)
        result->status = result->patches.items[0].still_failing.count ? FIX_PARTIAL : FIX_FIXED;
    if (found->spectrum && result->status != FIX_FIXED && !found->spectrum->failure)
        result->suspicious = suspects_list(run, found->spectrum, partial, SUSPICIOUS_LINES);
    if (found->spectrum && fix->options->is_illustrated && !found->spectrum->failure)
        result->lines = suspects_list(run, found->spectrum, partial, SIZE_MAX);
}

static void note_unchecked_types(const EngineRun *run, Strings *notes) {
    const char *note = NULL;
    for (size_t i = 0; !note && i < session_lane_count(run->session); i++)
        if (session_lane(run->session, i)->box)
            note = shelf_unchecked_note(run->arena, session_lane(run->session, i)->box);
    if (note)
        array_push(run->arena, notes, note);
}

static void describe_search(Fix *fix, const SearchResult *found) {
    FixResult *result = fix->result;
    const EngineRun *run = &fix->run;
    if (result->status != FIX_FIXED && run->presumed_hangs.count == 0)
        note_slow_probes(run, &result->notes);
    note_unchecked_types(run, &result->notes);
    if (found->spectrum) {
        result->unsteady = unsteady_list(run, found->spectrum, &result->notes);
        if (!fix->options->only_hints)
            result->rebuilt = search_notes_add(run, found->spectrum, &result->notes);
    }
}

static Error *run_search(Fix *fix, SearchResult *found) {
    const FixOptions *options = fix->options;
    if (options->search_seconds > 0)
        stop_set_deadline(fix->run.request->stop, clock_now() + options->search_seconds);
    SearchContext context = engine_run_search_context(&fix->run);
    context.is_plain = options->plain;
    context.shares = !options->no_sharing;
    // Each more patch costs a run of all tests, but of a subject's cases only some milliseconds.
    bool has_tests = session_runner(fix->run.session)->runs_tests;
    size_t pool =
        has_tests || options->no_vetting ? options->top : MAX(options->top, VALIDATED_PATCHES);
    SearchOptions search = {options->takes_first ? 1 : pool,
                            fix,
                            on_progress,
                            on_first_patch,
                            &fix->run.validator,
                            options->takes_first,
                            options->most_edits,
                            .stop = fix->run.request->stop,
                            .on_spectrum = on_spectrum,
                            .may_stop_early = options->may_stop_early};
    Error *error = search_run(&context, &search, found);
    fix->result->stopped_early = found->stopped_early;
    Error *stopped = choose_patches(fix, found);
    update_stats(fix, found->candidates);
    conclude(fix, found);
    return error ? error : stopped;
}

static Error *search_first(Fix *fix) {
    SearchResult found;
    Error *error = run_search(fix, &found);
    fix->result->baseline = engine_run_baseline(&fix->run);
    if (fix->result->baseline.failing.count == 0)
        fix->result->status = FIX_PASSING;
    describe_search(fix, &found);
    return error;
}

// The search runs again for the same failures, and now the whole suite confirms each patch. The
// tests that are known to break filter candidates from the start, and any other once it has broken.
static Error *search_with_all_tests(Arena *arena, const Fix *first, Strings broken) {
    FixResult *result = first->result;
    Config whole = *first->run.request->config;
    whole.test_patterns = (Strings){0};
    EngineRequest request = *first->run.request;
    request.config = &whole;
    request.listener.on_baseline = NULL;
    request.listener.on_suspects = NULL;
    Fix fix = {.options = first->options, .result = result, .besides = result->stats};
    result->distinguishing_inputs = (DistinguishingInputs){0};
    result->patches.capacity = 0;
    array_push(arena, &result->notes,
               format(arena, "%s joined the search, which then went on.", broken.items[0]));
    Error *error = engine_run_start_for(arena, &request, result->baseline.failing, &fix.run);
    Map heeded = {0};
    array_each (name, &broken)
        if (heeded.count < MEASURED_TESTS)
            map_add(arena, &heeded, str_of(*name));
    session_set_heeded(fix.run.session, heeded);
    if (!error && session_count_failing(fix.run.session))
        error = run_search(&fix, &(SearchResult){0});
    engine_run_close(&fix.run);
    return error;
}

// With --test, no patch is shown that breaks another test.
static Error *confirm_with_all_tests(Arena *arena, const Fix *fix) {
    const EngineRequest *request = fix->run.request;
    Strings broken = {0};
    // That limit is for the search, not for running the tests.
    if (fix->options->search_seconds > 0)
        stop_set_deadline(request->stop, INFINITY);
    Error *error = whole_suite_check(arena, request, fix->result, &broken);
    engine_renumber_patches(fix->result);
    return error || fix->result->patches.count ? error : search_with_all_tests(arena, fix, broken);
}

// Later notes, and errors of the search, may quote a patch or instrumented code that holds one.
static Error *keep_only_hints(Fix *fix, Strings notes_of_search, Error *error) {
    FixResult *result = fix->result;
    const EngineRun *run = &fix->run;
    result->is_hinted = true;
    result->hints = result->patches.count ? result->patches.items[0].hints : (PatchHints){0};
    result->patches.count = 0;
    result->distinguishing_inputs = (DistinguishingInputs){0};
    result->notes = notes_of_search;
    if (error && result->baseline.runner)
        error->message = error_headline(run->arena, error);
    return error;
}

static void record_first_run(const EngineRun *run, FixResult *result) {
    const Session *session = run->session;
    const Build *build = &session_baseline(session)->build;
    result->baseline = run->baseline;
    result->notes = run->notes;
    if (result->baseline.runner) {
        result->extract.pattern =
            prompts_suggest_extract(run->arena, session, &result->extract.passed);
    } else if (!build->succeeded && build->log.size) {
        result->compile_errors = diagnostics_errors(run->arena, build->log);
        result->baseline.total = session_suite(session)->cases.count;
    }
}

Error *engine_fix(Arena *arena, const EngineRequest *request, const FixOptions *options,
                  FixResult *result) {
    *result = (FixResult){FIX_UNFIXED, .stats.first_patch_seconds = -1};
    Fix fix = {.options = options, .result = result};
    Error *error = engine_run_start(arena, request, &fix.run);
    record_first_run(&fix.run, result);
    if (!error && options->is_illustrated && request->config->relations.count &&
        fix.run.validator.is_open) {
        RelationsResult *relations = NEW(arena, RelationsResult);
        error = error_copy(
            arena, engine_score_relations(arena, &fix.run.validator.profile, false, relations));
        result->relations = error ? NULL : relations;
    }
    if (!error && result->baseline.failing.count == 0)
        result->status = FIX_PASSING;
    else if (!error && session_count_failing(fix.run.session))
        error = search_first(&fix);
    update_stats(&fix, result->stats.candidates);
    if (error && error->kind == ERROR_STOPPED && result->stats.candidates == 0 &&
        result->patches.count == 0 && !stop_signal(request->stop)) {
        result->overrun = timing_overrun(&fix.run);
        array_push(arena, &result->notes, result->overrun.cause);
    }
    engine_run_close(&fix.run);
    Strings notes_of_search = result->notes;
    // What has been confirmed stands, whatever went wrong after it.
    if (error && error->kind != ERROR_STOPPED && result->patches.count) {
        array_push(arena, &result->notes,
                   format(arena, "The search ended early: %s", error->message));
        error = NULL;
    }
    if (request->config->test_patterns.count && result->patches.count) {
        Error *stopped = confirm_with_all_tests(arena, &fix);
        error = error ? error : stopped;
    }
    if (options->only_hints)
        error = keep_only_hints(&fix, notes_of_search, error);
    result->stats.seconds = clock_now() - request->started;
    result->cut_short = error && error->kind == ERROR_STOPPED;
    return result->cut_short ? NULL : error;
}
