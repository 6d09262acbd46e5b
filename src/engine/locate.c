// `darn locate`: the lines that failing tests reach, the most suspicious first.
#include "engine/remember.h"
#include "engine/result/notes.h"
#include "run/diagnostics.h"

enum { LOG_LIMIT = 4000 };

static Error *locate(EngineRun *run, LocateResult *result) {
    result->baseline = run->baseline;
    result->notes = run->notes;
    if (session_count_failing(run->session) == 0)
        return NULL;
    const Spectrum *spectrum;
    TRY(engine_run_measure(run, true, &spectrum));
    engine_remember(run->session, run->program.units, spectrum, true);
    if (spectrum->failure)
        return error_new(
            run->arena, ERROR_PROJECT, "`darn fix` still works, by rebuilding; please report this",
            "coverage cannot be measured, because the instrumented program does not work:\n%s",
            str_terminated(run->arena,
                           diagnostics_excerpt(run->arena, str_of(spectrum->failure), LOG_LIMIT)));
    result->baseline = engine_run_baseline(run);
    result->lines = suspects_list(run, spectrum, NULL, SIZE_MAX);
    return NULL;
}

Error *engine_locate(Arena *arena, const EngineRequest *request, LocateResult *result) {
    *result = (LocateResult){0};
    EngineRun run;
    Error *error = engine_run_start(arena, request, &run);
    if (!error)
        error = locate(&run, result);
    engine_run_close(&run);
    return error;
}
