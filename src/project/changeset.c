#include "project/changeset.h"

#include "os/file.h"
#include "text/align.h"
#include "text/patch.h"

#include <string.h>

enum { FILE_SIZE_LIMIT = 256 << 20, MOST_MOVE_PAIRS = 2500 };

const Source *overlay_find(Sources files, const char *path) {
    for (size_t i = files.count; i-- > 0;)
        if (strcmp(files.items[i].path, path) == 0)
            return &files.items[i];
    return NULL;
}

Error *overlay_read(Arena *arena, const char *root, Sources files, const char *path, Str *bytes) {
    const Source *laid = overlay_find(files, path);
    const char *absolute = path_join(arena, root, path);
    *bytes = laid ? laid->bytes : (Str){0};
    return laid || !file_exists(absolute) || file_is_folder(absolute)
               ? NULL
               : file_read(arena, absolute, FILE_SIZE_LIMIT, bytes);
}

static Sources without_overridden(Arena *arena, Sources files) {
    Sources last = {0};
    array_each (file, &files)
        if (overlay_find(files, file->path) == file)
            array_push(arena, &last, *file);
    return last;
}

// The part of the longer file's lines that the other has too.
static double likeness(Str before, Str after) {
    Arena *arena = arena_new();
    Strs old_lines = text_lines(arena, before);
    Strs new_lines = text_lines(arena, after);
    LineChanges changes = align_lines(arena, old_lines, new_lines);
    size_t shared = old_lines.count;
    array_each (change, &changes)
        shared -= change->old_end - change->old_start;
    arena_free(arena);
    return shared ? (double)shared / (double)MAX(old_lines.count, new_lines.count) : 0;
}

static FileChange *find_origin(FileChanges changes, const FileChange *added, bool needs_equal) {
    FileChange *origin = NULL;
    double best = 0.5;
    array_each (gone, &changes) {
        if (gone->new_path || !gone->old_path)
            continue;
        double like = needs_equal ? gone->before.size && str_equal(gone->before, added->after)
                                  : likeness(gone->before, added->after);
        if (like > best) {
            origin = gone;
            best = like;
        }
    }
    return origin;
}

static void join_moves(FileChanges *changes) {
    size_t added = 0;
    size_t deleted = 0;
    array_each (change, changes) {
        added += !change->old_path;
        deleted += !change->new_path;
    }
    array_each (change, changes) {
        FileChange *origin = !change->old_path && change->new_path
                                 ? find_origin(*changes, change, added * deleted > MOST_MOVE_PAIRS)
                                 : NULL;
        if (origin) {
            change->old_path = origin->old_path;
            change->before = origin->before;
            origin->old_path = NULL;
        }
    }
    size_t kept = 0;
    array_each (change, changes)
        if (change->old_path || change->new_path)
            changes->items[kept++] = *change;
    changes->count = kept;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Error *changeset_between(Arena *arena, const char *root, Sources old_files, Sources new_files,
                         Changeset *changeset) {
    *changeset = (Changeset){.old_files = without_overridden(arena, old_files),
                             .new_files = without_overridden(arena, new_files)};
    Strings paths = {0};
    array_each (file, &changeset->old_files)
        array_push(arena, &paths, file->path);
    array_each (file, &changeset->new_files)
        if (!overlay_find(old_files, file->path))
            array_push(arena, &paths, file->path);
    array_sort(&paths, by_text);
    array_each (path, &paths) {
        Str before;
        Str after;
        TRY(overlay_read(arena, root, old_files, *path, &before));
        TRY(overlay_read(arena, root, new_files, *path, &after));
        if (!before.data != !after.data || !str_equal(before, after))
            array_push(arena, &changeset->changes,
                       (FileChange){before.data ? *path : NULL, after.data ? *path : NULL,
                                    before.data ? before : STR(""), after.data ? after : STR("")});
    }
    join_moves(&changeset->changes);
    return NULL;
}

// A diff may delete a file that a later part of it, such as a copy, still reads.
static Error *read_patched(Arena *arena, const char *root, Sources files, const char *path,
                           Str *bytes) {
    const Source *laid = overlay_find(files, path);
    if (!laid || !laid->bytes.data)
        return file_read(arena, path_join(arena, root, path), FILE_SIZE_LIMIT, bytes);
    *bytes = laid->bytes;
    return NULL;
}

Error *changeset_from_patch(Arena *arena, const char *root, const char *folder, const char *name,
                            Changeset *changeset) {
    Str diff;
    FilePatches patches = {0};
    Sources files = {0};
    TRY(file_read(arena, path_join(arena, folder, name), FILE_SIZE_LIMIT, &diff));
    TRY(patch_parse(arena, name, diff, &patches));
    array_each (patch, &patches) {
        Str before = STR("");
        Str after;
        if (patch->old_path)
            TRY(read_patched(arena, root, files, patch->old_path, &before));
        TRY(patch_apply(arena, patch, before, &after));
        if (patch->old_path && (!patch->new_path || strcmp(patch->old_path, patch->new_path) != 0))
            array_push(arena, &files, (Source){patch->old_path});
        if (patch->new_path)
            array_push(arena, &files, (Source){patch->new_path, str_copy(arena, after)});
    }
    return changeset_between(arena, root, (Sources){0}, files, changeset);
}
