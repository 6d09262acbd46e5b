// Which of the code that a patch changes its tests build and run.
#include "engine/check/check.h"

#include "engine/change/functions.h"
#include "engine/change/parts.h"
#include "repair/localise/hangs.h"

#include <string.h>

// Each costs a run of the tests.
enum { MOST_BROKEN_FILES = 3 };

typedef struct {
    Arena *arena;
    Session *session;
    PatchTrace *trace;
    CallsRequest request; // its functions are those of the exercise
    Calls calls;
    size_t broken_files;
} Tracing;

static Error *list_functions(Tracing *tracing, const Changeset *changeset) {
    Arena *arena = tracing->arena;
    ChangeVersions versions;
    TRY(versions_parse(arena, session_target(tracing->session), changeset, (Strings){0},
                       &versions));
    ChangedStatements changed = changed_find(arena, changeset->changes, versions.old, versions.new);
    ChangedFunctions functions =
        changed_functions_find(arena, changeset->changes, &versions, &changed);
    array_each (function, &functions) {
        if (!function->nodes[1])
            continue;
        array_push(arena, &tracing->request.functions, function->nodes[1]);
        array_push(arena, &tracing->trace->functions,
                   (FunctionSubject){function->paths[1], function->name});
    }
    return NULL;
}

static Error *capture_flipped(Tracing *tracing, CallRecording recording) {
    PatchTrace *trace = tracing->trace;
    Probes tests = {0};
    array_each (report, &recording.reports)
        if (strings_contain(trace->flipped, report->probe.name))
            array_push(tracing->arena, &tests, report->probe);
    array_each (function, &trace->functions)
        if (function->calls.count)
            return function_capture_key(tracing->arena, tracing->session, tracing->request, tests,
                                        trace->functions, recording);
    return NULL;
}

static bool is_called(const Tracing *tracing, size_t function) {
    array_each (call, &tracing->calls)
        if (call->function == function)
            return true;
    return false;
}

// A file is unused if the tests pass though it holds what no language accepts.
static Error *is_unused(Tracing *tracing, const char *path, bool *unused) {
    Sources files = {0};
    *unused = false;
    if (tracing->broken_files++ >= MOST_BROKEN_FILES)
        return NULL;
    array_each (file, &tracing->request.files)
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

static Error *note_file(Tracing *tracing, const char *path, bool knows_calls) {
    Buffer uncalled = {.arena = tracing->arena};
    bool has_run = false;
    for (size_t i = 0; i < tracing->trace->functions.count; i++) {
        const FunctionSubject *function = &tracing->trace->functions.items[i];
        if (strcmp(function->path, path) != 0)
            continue;
        if (is_called(tracing, i))
            has_run = true;
        else
            buffer_format(&uncalled, "%s%s", uncalled.size ? ", " : "", function->name);
    }
    bool unused = false;
    if (!has_run)
        TRY(is_unused(tracing, path, &unused));
    if (unused)
        add_note(tracing, format(tracing->arena, "builds or runs %s", path));
    else if (uncalled.size && knows_calls)
        add_note(tracing,
                 format(tracing->arena, "runs %s in %s", buffer_str(&uncalled).data, path));
    return NULL;
}

// A test that tracing breaks may not get as far as it does otherwise.
static bool all_pass(Reports reports) {
    array_each (report, &reports)
        if (!outcome_succeeded(&report->outcome))
            return false;
    return reports.count > 0;
}

static Error *record_calls(Tracing *tracing, const Changeset *changeset, bool wants_inputs,
                           bool *is_whole) {
    CallRecording recording;
    TRY(list_functions(tracing, changeset));
    if (tracing->request.functions.count == 0)
        return NULL;
    TRY(function_capture(tracing->arena, tracing->session, &tracing->request,
                         tracing->trace->functions, &recording));
    tracing->calls = recording.calls;
    *is_whole = all_pass(recording.reports);
    return wants_inputs ? capture_flipped(tracing, recording) : NULL;
}

Error *check_trace_patch(Arena *arena, Session *session, const Changeset *changeset,
                         bool wants_inputs, PatchTrace *trace) {
    Tracing tracing = {
        arena, session, trace, {changes_applied(arena, changeset->changes, true, true)}};
    bool is_whole = false;
    Error *error = record_calls(&tracing, changeset, wants_inputs, &is_whole);
    if (error && error->kind != ERROR_PROJECT)
        return error;
    ChangeParts parts = parts_of(arena, session_config(session), changeset);
    array_each (code, &parts.code)
        if (code->changes.count)
            TRY(note_file(&tracing, code->path, is_whole));
    return NULL;
}
