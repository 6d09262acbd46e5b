#include "sandbox/hidden_paths.h"

#include "os/file.h"

#include <string.h>

// Of two with one path, the one that shows comes last and wins.
static int by_path(const void *a, const void *b) {
    const HiddenPath *first = a;
    const HiddenPath *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : ORDER(second->hides, first->hides);
}

HiddenPaths hidden_paths_of(Arena *arena, const Permits *permits, const char *root,
                            const char *scratch) {
    HiddenPaths all = {0};
    bool hides_root = false;
    array_each (path, &permits->hidden) {
        array_push(arena, &all, (HiddenPath){*path, true});
        hides_root |= strcmp(*path, root) == 0;
    }
    array_each (path, &permits->shown)
        array_push(arena, &all, (HiddenPath){*path});
    array_push(arena, &all, (HiddenPath){scratch});
    if (!hides_root)
        array_push(arena, &all, (HiddenPath){root});
    array_sort(&all, by_path);
    HiddenPaths hidden = {0};
    array_each (entry, &all) {
        bool is_overruled = entry != &array_last(&all) && strcmp(entry->path, entry[1].path) == 0;
        if (!is_overruled && entry->hides != hidden_paths_hide(&hidden, entry->path) &&
            file_exists(entry->path))
            array_push(arena, &hidden,
                       (HiddenPath){format(arena, "%s", entry->path), entry->hides, -1});
    }
    return hidden;
}

bool hidden_paths_hide(const HiddenPaths *hidden, const char *path) {
    bool is_hidden = false;
    array_each (entry, hidden)
        if (path_beneath(entry->path, path))
            is_hidden = entry->hides;
    return is_hidden;
}

bool hidden_paths_divide(const HiddenPaths *hidden, const char *folder) {
    array_each (entry, hidden) {
        const char *below = path_beneath(folder, entry->path);
        if (below && *below)
            return true;
    }
    return false;
}
