// With --test, the search has seen only some tests, as an early search has. The whole suite judges
// its patches too, but runs without them only when something fails with one.
#include "engine/fix/fix.h"

#include "engine/result/patch.h"
#include "repair/localise/hangs.h"

// The patched project's verdicts, by the probes of the unedited one. What has not run has failed.
static const Judgement *judgements_by_name(const EngineRun *run, const Session *patched) {
    const Session *session = run->session;
    Map passed = {0};
    for (size_t probe = 0; probe < session_probe_count(patched); probe++)
        if (session_verdict(patched, probe) == VERDICT_PASS)
            map_add(run->arena, &passed, str_of(session_probe(patched, probe)->name));
    Judgement *judgements = NEW_ARRAY(run->arena, Judgement, session_probe_count(session));
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (!suite_made_oracle(session_suite(session), probe) &&
            !map_get(&passed, str_of(session_probe(session, probe)->name)))
            judgements[probe].verdict = VERDICT_FAIL;
    return judgements;
}

// The first test that fails in `patched` and that `session` does not have, or NULL.
static const char *unknown_failure(Arena *arena, const Session *session, const Session *patched) {
    Map known = {0};
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        map_add(arena, &known, str_of(session_probe(session, probe)->name));
    for (size_t probe = 0; probe < session_probe_count(patched); probe++)
        if (session_verdict(patched, probe) != VERDICT_PASS &&
            !map_get(&known, str_of(session_probe(patched, probe)->name)))
            return session_probe(patched, probe)->name;
    return NULL;
}

// `fresh` has no baseline.
static Error *find_broken(Fix *whole, const Session *fresh, const Patch *patch,
                          const char **broken) {
    EngineRun *run = &whole->run;
    Session *patched = session_fork(fresh, run->arena);
    *broken = NULL;
    TRY(hangs_take_baseline(patched, run->arena, patch_sources(run->arena, patch), true));
    if (!run->baseline.runner && session_baseline(patched)->failing == 0)
        return NULL;
    if (!run->baseline.runner)
        TRY(engine_run_take_baseline(run));
    *broken = known_note_killers(whole, judgements_by_name(run, patched));
    *broken = *broken ? *broken : unknown_failure(run->arena, run->session, patched);
    return NULL;
}

static Error *keep_first_harmless(Fix *whole, const char **first_broken) {
    FixResult *result = whole->result;
    Arena *arena = whole->run.arena;
    const Session *fresh = session_fork(whole->run.session, arena);
    for (; result->patches.count; result->patches.items++, result->patches.count--) {
        const char *broken;
        TRY(find_broken(whole, fresh, result->patches.items, &broken));
        if (!broken) {
            result->patches.count = 1;
            return NULL;
        }
        *first_broken = *first_broken ? *first_broken : broken;
        array_push(arena, &result->notes,
                   format(arena, "A patch (%s) was dropped because it breaks %s.",
                          result->patches.items->summary, broken));
    }
    result->patches = (Patches){0};
    result->status = FIX_UNFIXED;
    result->stats.first_patch_seconds = -1;
    return NULL;
}

Error *whole_suite_check(Arena *arena, const EngineRequest *request, Fix *whole,
                         const char **broken) {
    FixResult *result = whole->result;
    *broken = NULL;
    Error *error = engine_run_prepare(arena, request, &whole->run);
    whole->run.targets = result->baseline.failing;
    if (!error && session_runner(whole->run.session)->runs_tests)
        error = keep_first_harmless(whole, broken);
    engine_renumber_patches(result);
    if (error)
        array_push(
            arena, &result->notes,
            format(
                arena,
                "Only the tests that --test names have confirmed this; the others did not run: %s",
                error->message));
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
