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

static const RecentFile *recent_file(Fix *fix, const char *path) {
    Arena *arena = fix->run.arena;
    if (!fix->has_read_recent) {
        FileChanges edits = edits_since(arena, fix->run.request, "HEAD");
        edits = edits.count ? edits : edits_since(arena, fix->run.request, "HEAD~1");
        array_each (edit, &edits)
            array_push(arena, &fix->recent,
                       (RecentFile){edit->new_path, edit->after,
                                    diff_splices(arena, edit->after, edit->before)});
        fix->has_read_recent = true;
    }
    array_each (file, &fix->recent)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

static bool overlap(Splices these, Splices those) {
    array_each (one, &these)
        array_each (other, &those)
            if (one->span.start < MAX(other->span.end, other->span.start + 1) &&
                other->span.start < MAX(one->span.end, one->span.start + 1))
                return true;
    return false;
}

bool recent_is_touched(Fix *fix, const Patch *patch) {
    array_each (file, &patch->files) {
        const RecentFile *recent = recent_file(fix, file->path);
        if (recent &&
            overlap(diff_splices(fix->run.arena, file->before, file->after), recent->undoing))
            return true;
    }
    return false;
}

// An insertion may land at the start of its line or of the next.
bool recent_is_near(void *context, const char *path, Span span) {
    const RecentFile *recent = recent_file(context, path);
    if (!recent || span.end > recent->text.size)
        return false;
    Splice lines = {{text_line_at(recent->text, span.start).start,
                     text_line_at(recent->text, span.end).end + 1}};
    return overlap((Splices){&lines, 1}, recent->undoing);
}
