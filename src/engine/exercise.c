#include "engine/exercise.h"

#include "engine/altered.h"
#include "engine/check/check.h"
#include "engine/parts.h"
#include "repair/hangs.h"

#include <string.h>

// Each costs a run of the tests.
enum { MOST_SPOILT_FILES = 3 };

typedef struct {
    Arena *arena;
    Session *session;
    Exercise *exercise;
    CallsRequest request; // its functions are those of the exercise
    Calls calls;
    size_t spoilt;
} Watch;

static Error *list_functions(Watch *watch, const Changeset *changeset) {
    Arena *arena = watch->arena;
    Versions versions;
    TRY(versions_parse(arena, session_target(watch->session), changeset, (Strings){0}, &versions));
    Changed changed = changed_find(arena, changeset->changes, versions.old, versions.new);
    AlteredList functions = altered_find(arena, changeset->changes, &versions, &changed);
    array_each (function, &functions) {
        if (!function->nodes[1])
            continue;
        array_push(arena, &watch->request.functions, function->nodes[1]);
        array_push(arena, &watch->exercise->functions,
                   (FunctionSubject){function->paths[1], function->name});
    }
    return NULL;
}

static Error *capture_flipped(Watch *watch, Recording recording) {
    Exercise *exercise = watch->exercise;
    Probes tests = {0};
    array_each (report, &recording.reports)
        array_each (name, &exercise->flipped)
            if (strcmp(report->probe.name, *name) == 0)
                array_push(watch->arena, &tests, report->probe);
    array_each (function, &exercise->functions)
        if (function->calls.count)
            return function_capture_key(watch->arena, watch->session, watch->request, tests,
                                        exercise->functions, recording);
    return NULL;
}

static bool is_called(const Watch *watch, size_t function) {
    array_each (call, &watch->calls)
        if (call->function == function)
            return true;
    return false;
}

// A file is unused if the tests pass though it holds what no language accepts.
static Error *is_unused(Watch *watch, const char *path, bool *unused) {
    Sources files = {0};
    *unused = false;
    if (watch->spoilt++ >= MOST_SPOILT_FILES)
        return NULL;
    array_each (file, &watch->request.files)
        if (strcmp(file->path, path) != 0)
            array_push(watch->arena, &files, *file);
    array_push(watch->arena, &files, (Source){path, STR(")\n#error\n")});
    Error *error = hangs_take_baseline(watch->session, watch->arena, files, true);
    *unused = !error && session_count_failing(watch->session) == 0 &&
              session_tests_set_aside(watch->session).count == 0;
    return error && error->kind != ERROR_PROJECT ? error : NULL;
}

static void add_note(const Watch *watch, const char *what) {
    Exercise *exercise = watch->exercise;
    array_push(watch->arena, &exercise->notes, format(watch->arena, "No test %s.", what));
    if (!exercise->unrun)
        exercise->unrun = format(watch->arena, "no test %s", what);
}

static Error *note_file(Watch *watch, const char *path, bool knows_calls) {
    Buffer uncalled = {.arena = watch->arena};
    bool has_run = false;
    for (size_t i = 0; i < watch->exercise->functions.count; i++) {
        const FunctionSubject *function = &watch->exercise->functions.items[i];
        if (strcmp(function->path, path) != 0)
            continue;
        if (is_called(watch, i))
            has_run = true;
        else
            buffer_format(&uncalled, "%s%s", uncalled.size ? ", " : "", function->name);
    }
    bool unused = false;
    if (!has_run)
        TRY(is_unused(watch, path, &unused));
    if (unused)
        add_note(watch, format(watch->arena, "builds or runs %s", path));
    else if (uncalled.size && knows_calls)
        add_note(watch, format(watch->arena, "runs %s in %s", buffer_str(&uncalled).data, path));
    return NULL;
}

// A test that tracing breaks may not get as far as it does otherwise.
static bool all_pass(Reports reports) {
    array_each (report, &reports)
        if (report->outcome.ending != ENDING_EXIT || report->outcome.code != 0)
            return false;
    return reports.count > 0;
}

static Error *trace(Watch *watch, const Changeset *changeset, bool wants_inputs, bool *is_whole) {
    Recording recording;
    TRY(list_functions(watch, changeset));
    if (watch->request.functions.count == 0)
        return NULL;
    TRY(function_capture(watch->arena, watch->session, &watch->request, watch->exercise->functions,
                         &recording));
    watch->calls = recording.calls;
    *is_whole = all_pass(recording.reports);
    return wants_inputs ? capture_flipped(watch, recording) : NULL;
}

Error *exercise_take(Arena *arena, Session *session, const Changeset *changeset, bool wants_inputs,
                     Exercise *exercise) {
    Watch watch = {
        arena, session, exercise, {changes_applied(arena, changeset->changes, true, true)}};
    bool is_whole = false;
    Error *error = trace(&watch, changeset, wants_inputs, &is_whole);
    if (error && error->kind != ERROR_PROJECT)
        return error;
    ChangeParts parts = parts_of(arena, session_config(session), changeset);
    array_each (code, &parts.code)
        if (code->changes.count)
            TRY(note_file(&watch, code->path, is_whole));
    return NULL;
}
