#include "sandbox/hidden_paths.h"

#include "os/file.h"

#include <string.h>

// Of two with one path, the one that shows comes last and wins.
static int by_path(const void *a, const void *b) {
    const Veil *first = a;
    const Veil *second = b;
    int order = strcmp(first->path, second->path);
    return order ? order : ORDER(second->hides, first->hides);
}

Veils veils_of(Arena *arena, const Permits *permits, const char *root, const char *scratch) {
    Veils all = {0};
    bool hides_root = false;
    array_each (path, &permits->hidden) {
        array_push(arena, &all, (Veil){*path, true});
        hides_root |= strcmp(*path, root) == 0;
    }
    array_each (path, &permits->shown)
        array_push(arena, &all, (Veil){*path});
    array_push(arena, &all, (Veil){scratch});
    if (!hides_root)
        array_push(arena, &all, (Veil){root});
    array_sort(&all, by_path);
    Veils veils = {0};
    array_each (veil, &all) {
        bool is_overruled = veil != &array_last(&all) && strcmp(veil->path, veil[1].path) == 0;
        if (!is_overruled && veil->hides != veils_hide(&veils, veil->path) &&
            file_exists(veil->path))
            array_push(arena, &veils, (Veil){format(arena, "%s", veil->path), veil->hides, -1});
    }
    return veils;
}

bool veils_hide(const Veils *veils, const char *path) {
    bool hidden = false;
    array_each (veil, veils)
        if (path_beneath(veil->path, path))
            hidden = veil->hides;
    return hidden;
}

bool veils_divide(const Veils *veils, const char *folder) {
    array_each (veil, veils) {
        const char *below = path_beneath(folder, veil->path);
        if (below && *below)
            return true;
    }
    return false;
}
