// Which of the code that a patch changes its tests build and run.
#include "engine/check/check.h"

#include "difftest/functions.h"
#include "engine/change/functions.h"
#include "engine/change/parts.h"
#include "repair/localise/hangs.h"

#include <string.h>

// Each costs a run of the tests.
enum { MOST_BROKEN_FILES = 3 };

typedef struct {
    const char *path, *name;
    FunctionsCalls calls;
} CountedFunction;

typedef struct {
    Arena *arena;
    Session *session;
    PatchTrace *trace;
    Sources files;
    Array(CountedFunction) functions;
    size_t broken_files;
} Tracing;

// A file is unused if the tests pass though it holds what no language accepts.
static Error *is_unused(Tracing *tracing, const char *path, bool *unused) {
    Sources files = {0};
    *unused = false;
    if (tracing->broken_files++ >= MOST_BROKEN_FILES)
        return NULL;
    array_each (file, &tracing->files)
        if (strcmp(file->path, path) != 0)
            array_push(tracing->arena, &files, *file);
    array_push(tracing->arena, &files, (Source){path, STR(")\n#error\n")});
    Error *error = hangs_take_baseline(tracing->session, tracing->arena, files, true);
    *unused = !error && session_count_failing(tracing->session) == 0 &&
              session_tests_set_aside(tracing->session).count == 0;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static void add_note(const Tracing *tracing, const char *what) {
    PatchTrace *trace = tracing->trace;
    array_push(tracing->arena, &trace->notes, format(tracing->arena, "No test %s.", what));
    if (!trace->unrun)
        trace->unrun = format(tracing->arena, "no test %s", what);
}

static Error *note_file(Tracing *tracing, const char *path) {
    Strings uncalled = {0};
    bool has_run = false;
    array_each (function, &tracing->functions) {
        if (strcmp(function->path, path) != 0)
            continue;
        has_run |= function->calls.tests > 0;
        if (function->calls.tests == 0 && function->calls.is_known)
            array_push(tracing->arena, &uncalled, function->name);
    }
    bool unused = false;
    if (!has_run)
        TRY(is_unused(tracing, path, &unused));
    if (unused)
        add_note(tracing, format(tracing->arena, "builds or runs %s", path));
    else if (uncalled.count)
        add_note(tracing, format(tracing->arena, "runs %s in %s",
                                 strings_join(tracing->arena, uncalled, ", "), path));
    return NULL;
}

static Error *count_calls(Tracing *tracing, const Changeset *changeset) {
    Arena *arena = tracing->arena;
    const Session *session = tracing->trace->session;
    ChangeVersions versions;
    TRY(versions_parse(arena, session_target(session), changeset, (Strings){0}, &versions));
    ChangedStatements changed = changed_find(arena, changeset->changes, versions.old, versions.new);
    ChangedFunctions all = changed_functions_find(arena, changeset->changes, &versions, &changed);
    FunctionsVersion patched = {tracing->files, versions.new};
    FunctionsRequest request = {
        session, session_target(session), session_stop(session), {&patched, 1}, .jobs = 1};
    array_each (function, &all) {
        if (!function->nodes[1])
            continue;
        array_push(arena, &patched.functions, function->nodes[1]);
        array_push(arena, &request.names, function->name);
        array_push(arena, &tracing->functions,
                   (CountedFunction){function->paths[1], function->name});
    }
    if (tracing->functions.count == 0)
        return NULL;
    assess_choose_tests(arena, session, tracing->trace->flipped, &request.key_tests,
                        &request.tests);
    Functions *functions = NULL;
    Error *error = error_copy(arena, functions_open(arena, &request, &functions));
    for (size_t i = 0; !error && i < tracing->functions.count; i++)
        tracing->functions.items[i].calls = functions_calls(functions, i);
    functions_close(functions, NULL);
    return error;
}

Error *check_trace_patch(Arena *arena, Session *session, const Changeset *changeset,
                         PatchTrace *trace) {
    Tracing tracing = {arena, session, trace,
                       changes_applied(arena, changeset->changes, true, true)};
    Error *error = count_calls(&tracing, changeset);
    if (error && error->kind != ERROR_PROJECT)
        return error;
    ChangeParts parts = parts_of(arena, session_config(session), changeset);
    array_each (code, &parts.code)
        if (code->changes.count)
            TRY(note_file(&tracing, code->path));
    return NULL;
}
