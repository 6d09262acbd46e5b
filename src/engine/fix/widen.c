// With --test, the search sees only some tests. Its patches must still not break the others.
#include "engine/fix/private.h"

#include "base/map.h"
#include "engine/patch.h"
#include "repair/hangs.h"

typedef struct {
    EngineRun run;
    bool knows_unedited;
    Map failed_unedited; // names
} Widening;

static Error *failures_of(Widening *widening, Sources files, Strings *names) {
    Session *session = widening->run.session;
    TRY(hangs_take_baseline(session, widening->run.arena, files, true));
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_verdict(session, probe) != VERDICT_PASS)
            array_push(widening->run.arena, names, session_probe(session, probe)->name);
    return NULL;
}

// The unedited project runs only when something fails with the patch.
static Error *find_regressions(Widening *widening, const Patch *patch, Strings *broken) {
    Sources files = patch_sources(widening->run.arena, patch);
    Strings failing = {0};
    TRY(failures_of(widening, files, &failing));
    if (failing.count && !widening->knows_unedited) {
        Strings before = {0};
        TRY(failures_of(widening, (Sources){0}, &before));
        array_each (name, &before)
            map_add(widening->run.arena, &widening->failed_unedited, str_of(*name));
        widening->knows_unedited = true;
    }
    array_each (name, &failing)
        if (!map_get(&widening->failed_unedited, str_of(*name)))
            array_push(widening->run.arena, broken, *name);
    return NULL;
}

static Error *keep_first_harmless(Widening *widening, FixResult *result, Strings *broken) {
    for (; result->patches.count; result->patches.items++, result->patches.count--) {
        const Patch *patch = result->patches.items;
        size_t known = broken->count;
        TRY(find_regressions(widening, patch, broken));
        if (broken->count == known) {
            result->patches.count = 1;
            return NULL;
        }
        array_push(widening->run.arena, &result->notes,
                   format(widening->run.arena, "A patch (%s) was dropped because it breaks %s.",
                          patch->summary, broken->items[known]));
    }
    result->status = FIX_UNFIXED;
    result->stats.first_patch_seconds = -1;
    return NULL;
}

Error *widen_check(Arena *arena, const Request *request, FixResult *result, Strings *broken) {
    Config whole = *request->config;
    whole.test_patterns = (Strings){0};
    Widening widening = {0};
    Error *error =
        engine_run_open(arena, request, (SessionOptions){&whole, .lanes = 1}, &widening.run);
    if (!error && session_runner(widening.run.session)->runs_tests)
        error = keep_first_harmless(&widening, result, broken);
    engine_run_close(&widening.run);
    if (error)
        array_push(
            arena, &result->notes,
            format(
                arena,
                "Only the tests that --test names have confirmed this; the others did not run: %s",
                error->message));
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
