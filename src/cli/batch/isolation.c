// Each hidden or shown path costs every box a mount. So that a PATH costs the same in a batch of
// any size, a folder that is mostly secret is hidden whole, and the rest of it is shown.
#include "cli/batch/isolation.h"

#include "os/file.h"
#include "project/allowance.h"
#include "project/cases.h"
#include "store/store.h"

#include <string.h>

typedef struct {
    const char *folder;
    Strings secrets;
} Siblings;

static bool is_secret(const BatchCover *cover, const char *path) {
    return map_get(&cover->secrets, str_of(path)) != NULL;
}

static void cover_siblings(Arena *arena, const Siblings *siblings, BatchCover *cover) {
    Strings names = {0};
    bool is_mostly_secret =
        siblings->secrets.count > 1 && !str_is_one_of(str_of(siblings->folder), "/ /tmp") &&
        !folder_list(arena, siblings->folder, &names) && names.count < 2 * siblings->secrets.count;
    if (!is_mostly_secret) {
        array_append(arena, &cover->hidden, siblings->secrets);
        return;
    }
    array_push(arena, &cover->hidden, siblings->folder);
    map_add(arena, &cover->secrets, str_of(siblings->folder));
    array_each (name, &names) {
        const char *path = path_join(arena, siblings->folder, *name);
        if (!is_secret(cover, path))
            array_push(arena, &cover->shown, path);
    }
}

// Passes over NULL.
static BatchCover cover_of(Arena *arena, Strings paths) {
    BatchCover cover = {0};
    Map by_folder = {0};
    Array(Siblings *) groups = {0};
    array_each (path, &paths) {
        if (!*path || !map_add(arena, &cover.secrets, str_of(*path)))
            continue;
        const char *folder = path_folder(arena, *path);
        Siblings *siblings = map_get(&by_folder, str_of(folder));
        if (!siblings) {
            siblings = NEW(arena, Siblings);
            siblings->folder = folder;
            map_put(arena, &by_folder, str_of(folder), siblings);
            array_push(arena, &groups, siblings);
        }
        array_push(arena, &siblings->secrets, *path);
    }
    array_each (siblings, &groups)
        cover_siblings(arena, *siblings, &cover);
    return cover;
}

static const char *resolved_or_null(Arena *arena, const char *path) {
    return path && !path_resolve(arena, path, &path) ? path : NULL;
}

// Where PATHs lie as in submissions/NAME/hw1/main.c, all of submissions/NAME is that student's.
static void widen_own_paths(Arena *arena, const char *here, Strings own_paths) {
    const char *common = NULL;
    array_each (own, &own_paths) {
        common = common ? common : *own;
        while (*own && !path_beneath(common, *own))
            common = path_folder(arena, common);
    }
    // Below / or /home, the folders are the system's and not the students'.
    if (!common || (strcmp(common, here) != 0 && !strchr(common + 1, '/')))
        return;
    Map holders = {0};
    size_t top = strlen(common);
    array_each (own, &own_paths)
        for (const char *path = *own; path && strlen(path) > top; path = path_folder(arena, path))
            map_count(arena, &holders, str_of(path));
    array_each (own, &own_paths) {
        for (const char *above; *own && strlen(above = path_folder(arena, *own)) > top;) {
            if (map_count(arena, &holders, str_of(above)) > 1)
                break;
            *own = above;
        }
    }
}

static Error *read_permits(Arena *arena, const char *here, Permits *permits) {
    const char *name = file_exists(path_join(arena, here, "darn.yml")) ? "darn.yml" : "darn.yaml";
    ConfigSettings settings = {0};
    // Only project folders go by this file, and they never depended on the rest of it.
    if (settings_read(arena, path_join(arena, here, name), name, &settings))
        return NULL;
    return allowance_read(arena, &settings.allow, here, permits);
}

Error *isolation_plan(Arena *arena, const CliOptions *options, Strings also,
                      BatchIsolation *isolation) {
    const char *here = NULL;
    *isolation = (BatchIsolation){0};
    TRY(path_resolve(arena, options->flags.folder, &here));
    array_each (path, &options->shared) {
        const char *shared = NULL;
        TRY(path_resolve(arena, path_join(arena, here, *path), &shared));
        array_push(arena, &isolation->shared, shared);
    }
    array_each (path, &options->operands)
        array_push(arena, &isolation->own_paths,
                   **path ? resolved_or_null(arena, path_join(arena, here, *path)) : NULL);
    widen_own_paths(arena, here, isolation->own_paths);
    Strings secrets = {0};
    array_append(arena, &secrets, isolation->own_paths);
    array_append(arena, &secrets, also);
    // A repository holds every file that was ever committed.
    array_push(arena, &secrets, resolved_or_null(arena, path_find_above(arena, here, ".git")));
    const char *cache = store_of_user(arena).folder;
    if (cache && !folder_make(arena, cache))
        array_push(arena, &secrets, resolved_or_null(arena, cache));
    isolation->cover = cover_of(arena, secrets);
    return read_permits(arena, here, &isolation->permits);
}

static BatchCover cover_answers(Arena *arena, const Config *config) {
    Strings paths = config->cases ? cases_files(arena, config->cases) : (Strings){0};
    array_each (path, &paths)
        *path = resolved_or_null(arena, *path);
    array_push(arena, &paths, config->reference);
    return cover_of(arena, paths);
}

static void add_cover(Arena *arena, const BatchCover *cover, const BatchCover *other, Strings open,
                      Permits *permits) {
    array_each (path, &cover->hidden)
        if (!path_beneath_any(open, *path))
            array_push(arena, &permits->hidden, *path);
    array_each (path, &cover->shown)
        if (!is_secret(other, *path) && !is_secret(cover, *path))
            array_push(arena, &permits->shown, *path);
}

Error *isolation_apply(Arena *arena, const BatchIsolation *isolation, size_t index, bool is_folder,
                       Config *config) {
    const char *own = isolation->own_paths.items[index];
    if (is_folder && own && !path_beneath(own, config->root))
        return error_new(arena, ERROR_INPUT, "name a subject inside the folder",
                         "the subject of %s lies outside it", own);
    Permits *permits = &config->permits;
    if (is_folder)
        *permits = isolation->permits;
    // A project may read all that it holds, its own cases too.
    Strings open = {0};
    array_append(arena, &open, isolation->shared);
    if (is_folder)
        array_push(arena, &open, config->root);
    array_each (program, &config->programs)
        array_push(arena, &open, path_join(arena, config->root, *program));
    BatchCover answers = cover_answers(arena, config);
    add_cover(arena, &isolation->cover, &answers, open, permits);
    add_cover(arena, &answers, &isolation->cover, open, permits);
    if (own && !is_secret(&answers, own))
        array_push(arena, &open, own);
    array_append(arena, &permits->shown, open);
    return NULL;
}
