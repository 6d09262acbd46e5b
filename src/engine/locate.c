#include "engine/suspects.h"
#include "repair/search.h"
#include "run/diagnostics.h"

enum { LOG_LIMIT = 4000 };

static Error *locate(Study *study, LocateResult *result) {
    result->baseline = study->baseline;
    result->notes = study->notes;
    if (session_count_failing(study->session) == 0)
        return NULL;
    Ground ground = study_ground(study);
    ground.measures_all = true;
    Base *root = search_root(&ground);
    Round round;
    Error *error = error_copy(study->arena, round_survey(&ground, root, &round));
    round_close(&ground, &round);
    TRY(error);
    if (root->spectrum->failure)
        return error_new(
            study->arena, ERROR_PROJECT,
            "`darn fix` still works, by rebuilding; please report this",
            "coverage cannot be measured, because the instrumented program does not work:\n%s",
            str_terminated(
                study->arena,
                diagnostics_excerpt(study->arena, str_of(root->spectrum->failure), LOG_LIMIT)));
    result->baseline = study_baseline(study);
    result->lines = suspects_list(study, root->spectrum, NULL, SIZE_MAX);
    return NULL;
}

Error *engine_locate(Arena *arena, const Request *request, LocateResult *result) {
    *result = (LocateResult){0};
    Study study;
    Error *error = study_open(arena, request, &study);
    if (!error)
        error = locate(&study, result);
    study_close(&study);
    return error;
}
