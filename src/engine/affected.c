// `darn affected`. The test map is measured on the new code. That is as good as on the old: a test
// does the same on both until it comes to something that differs.
#include "engine/live/private.h"
#include "engine/live/select.h"
#include "lang/language.h"
#include "project/revision.h"
#include "project/sources.h"

#include <string.h>

static void add_file(LiveRun *run, const char *path, Str before, DocumentEdits *revisions) {
    LiveTexts *texts = &run->project->texts;
    LiveDocument *document = map_get(&texts->by_path, str_of(path));
    bool is_setting = sources_is_setting(&run->project->config, path);
    if (!document && !snapshot_covers(SNAPSHOT_AUTHORED, path))
        return;
    if (!document && language_of(path) && !is_setting)
        document = texts_add(texts, path);
    if (document) {
        Outline *outline = NEW(run->arena, Outline);
        *outline = outline_of(run->arena, (Source){document->path, before});
        array_push(run->arena, revisions, (DocumentEdit){document, outline});
    } else if (texts_depends_on(texts, run->arena, path)) {
        array_push(run->arena, &run->result->selection.changed, (ChangedCode){path});
    }
}

static DocumentEdits add_files(LiveRun *run, const Changeset *changeset) {
    DocumentEdits revisions = {0};
    array_each (change, &changeset->changes) {
        bool stays =
            change->old_path && change->new_path && strcmp(change->old_path, change->new_path) == 0;
        if (change->old_path)
            add_file(run, change->old_path, str_copy(run->arena, change->before), &revisions);
        if (change->new_path && !stays)
            add_file(run, change->new_path, (Str){0}, &revisions);
    }
    return revisions;
}

static bool changes_code(Arena *arena, DocumentEdits revisions) {
    array_each (revised, &revisions)
        if (outline_changes(arena, revised->before, &revised->document->now->outline).count)
            return true;
    return false;
}

static bool is_in_doubt(const LiveRun *run) {
    array_each (document, &run->project->texts.documents)
        if ((*document)->needs_discovery)
            return true;
    return run->result->incomplete.size > 0;
}

// With a stored map, only the tests run that may have changed since it was made. When that goes
// wrong, a run of all tests says how.
static Error *find_tests(LiveRun *run, bool is_resumed) {
    if (is_resumed) {
        TRY(live_discover_tests(run));
        TRY(live_run_due_tests(run, false));
        if (!is_in_doubt(run))
            return NULL;
        test_map_close(&run->project->map);
        run->result->incomplete = (Str){0};
    }
    return live_discover_tests(run);
}

static Error *find_affected(LiveRun *run, const Changeset *changeset) {
    TRY(live_begin_run(run));
    LiveProject *project = run->project;
    TestSelection *selection = &run->result->selection;
    bool is_resumed = live_resume(run);
    DocumentEdits revisions = add_files(run, changeset);
    size_t other_files = selection->changed.count;
    live_tell_progress(run, "testing");
    TRY(find_tests(run, is_resumed));
    if (changes_code(run->arena, revisions))
        TRY(live_measure(run));
    else
        live_remember(run);
    select_tests(&run->graph, &project->seen_flags, revisions, &project->map, selection);
    const char *other = other_files                 ? selection->changed.items[0].path
                        : changeset->left_out.count ? changeset->left_out.items[0]
                                                    : NULL;
    const char *why = other ? format(run->arena, "may depend on %s", other) : NULL;
    select_list(run->arena, &project->map, why, selection);
    array_each (change, &selection->changed)
        change->path = str_terminated(run->arena, str_of(change->path));
    return NULL;
}

Error *engine_affected(Arena *arena, const EngineRequest *request, const Flags *flags,
                       const char *since, FixResult *result) {
    *result = (FixResult){0};
    Changeset changeset;
    TRY(revision_changes(arena, request->config->root, request->stop, since, NULL, &changeset));
    Live *live = live_open(&(LiveOptions){flags, request->seed, .jobs = 1, .is_brief = true});
    LiveRequest quiet = {
        .stop = request->stop,
        .listener = {request->listener.context, .on_progress = request->listener.on_progress}};
    LiveRun run = {live, .arena = arena, .request = &quiet, .result = result};
    Error *error = error_copy(arena, find_affected(&run, &changeset));
    live_close(live);
    return error;
}
