// With --test, the search sees only some tests. Its patches must still not break the others.
#include "engine/fix/fix.h"

#include "engine/result/patch.h"
#include "repair/localise/hangs.h"

typedef struct {
    Arena *arena;
    Session *session;
    bool knows_unedited;
    Map failed_unedited; // names
} WholeSuite;

static Error *failures_of(WholeSuite *suite, Sources files, Strings *names) {
    Session *session = suite->session;
    TRY(hangs_take_baseline(session, suite->arena, files, true));
    for (size_t probe = 0; probe < session_probe_count(session); probe++)
        if (session_verdict(session, probe) != VERDICT_PASS)
            array_push(suite->arena, names, session_probe(session, probe)->name);
    return NULL;
}

// The unedited project runs only when something fails with the patch.
static Error *find_regressions(WholeSuite *suite, const Patch *patch, Strings *broken) {
    Sources files = patch_sources(suite->arena, patch);
    Strings failing = {0};
    TRY(failures_of(suite, files, &failing));
    if (failing.count && !suite->knows_unedited) {
        Strings before = {0};
        TRY(failures_of(suite, (Sources){0}, &before));
        array_each (name, &before)
            map_add(suite->arena, &suite->failed_unedited, str_of(*name));
        suite->knows_unedited = true;
    }
    array_each (name, &failing)
        if (!map_get(&suite->failed_unedited, str_of(*name)))
            array_push(suite->arena, broken, *name);
    return NULL;
}

static Error *keep_first_harmless(WholeSuite *suite, FixResult *result, Strings *broken) {
    for (; result->patches.count; result->patches.items++, result->patches.count--) {
        const Patch *patch = result->patches.items;
        size_t known = broken->count;
        TRY(find_regressions(suite, patch, broken));
        if (broken->count == known) {
            result->patches.count = 1;
            return NULL;
        }
        array_push(suite->arena, &result->notes,
                   format(suite->arena, "A patch (%s) was dropped because it breaks %s.",
                          patch->summary, broken->items[known]));
    }
    result->status = FIX_UNFIXED;
    result->stats.first_patch_seconds = -1;
    return NULL;
}

Error *whole_suite_check(Arena *arena, const EngineRequest *request, FixResult *result,
                         Strings *broken) {
    Config whole = *request->config;
    whole.test_patterns = (Strings){0};
    WholeSuite suite = {arena};
    Error *error =
        engine_session_open(arena, request, (SessionOptions){&whole, .lanes = 1}, &suite.session);
    if (!error && session_runner(suite.session)->runs_tests)
        error = keep_first_harmless(&suite, result, broken);
    session_close(suite.session);
    if (error)
        array_push(
            arena, &result->notes,
            format(
                arena,
                "Only the tests that --test names have confirmed this; the others did not run: %s",
                error->message));
    return error && error->kind == ERROR_STOPPED ? error : NULL;
}
