// The lines that were changed last, where a fault is likeliest.
#include "engine/fix/fix.h"

#include "lang/language.h"
#include "project/revision.h"
#include "project/sources.h"
#include "text/diff.h"

#include <string.h>

static FileChanges changes_since(Arena *arena, const EngineRequest *request, const char *revision) {
    Changeset changeset;
    return revision_changes(arena, request->config->root, request->stop, revision, NULL, &changeset)
               ? (FileChanges){0}
               : changeset.changes;
}

FileChanges recent_files(Arena *arena, const EngineRequest *request, bool *is_committed) {
    FileChanges changes = changes_since(arena, request, "HEAD");
    bool has_code = false;
    array_each (change, &changes)
        has_code |= change->new_path && language_of(change->new_path);
    FileChanges committed = has_code ? (FileChanges){0} : changes_since(arena, request, "HEAD~1");
    *is_committed = committed.count > 0;
    return *is_committed ? committed : changes;
}

static FileChanges edits_since(Arena *arena, const EngineRequest *request, const char *revision) {
    FileChanges changes = changes_since(arena, request, revision);
    FileChanges edits = {0};
    array_each (change, &changes)
        if (change->old_path && change->new_path && language_of(change->new_path) &&
            !sources_is_test(change->new_path))
            array_push(arena, &edits, *change);
    return edits;
}

FileChanges recent_changes(Arena *arena, const EngineRequest *request) {
    FileChanges edits = edits_since(arena, request, "HEAD");
    return edits.count ? edits : edits_since(arena, request, "HEAD~1");
}

static bool overlap(Splices these, Splices those) {
    array_each (one, &these)
        array_each (other, &those)
            if (one->span.start < MAX(other->span.end, other->span.start + 1) &&
                other->span.start < MAX(one->span.end, one->span.start + 1))
                return true;
    return false;
}

bool recent_is_touched(Arena *arena, FileChanges recent, const Patch *patch) {
    array_each (file, &patch->files)
        array_each (change, &recent)
            if (strcmp(change->new_path, file->path) == 0 &&
                overlap(diff_splices(arena, file->before, file->after),
                        diff_splices(arena, file->before, change->before)))
                return true;
    return false;
}
