// Which of the patches that a search has found are listed, and how far each can be trusted.
#include "engine/fix/fix.h"

#include "engine/assess/assess.h"
#include "engine/result/patch.h"
#include "repair/rank/rank.h"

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

Error *fix_choose_patches(Fix *fix, const SearchResult *found) {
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
        if (!fix->best && !candidate->is_dropped && patch.still_failing.count == 0)
            fix->best = findings.items[candidate->serial].version;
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
