#include "project/test_package.h"

#include "os/file.h"
#include "project/sources.h"

#include <string.h>

static const char extensions[] = ".js .cjs .mjs .jsx .ts .cts .mts .tsx .vue .svelte";

static bool has(Arena *arena, const char *folder, const char *name) {
    return file_exists(path_join(arena, folder, name));
}

static bool has_key(Arena *arena, const char *folder, const char *key) {
    return str_contains(file_text(arena, folder, "package.json"),
                        str_of(format(arena, "\"%s\":", key)));
}

static bool is_workspace(Arena *arena, const char *folder) {
    return has_key(arena, folder, "workspaces") || has(arena, folder, "pnpm-workspace.yaml");
}

static bool has_source_folder(Arena *arena, const char *folder) {
    return has(arena, folder, "src") || has(arena, folder, "lib");
}

// The nearest root of a workspace or a repository, or "/".
static const char *find_top(Arena *arena, const char *folder) {
    while (strcmp(folder, "/") != 0 && !has(arena, folder, ".git") && !is_workspace(arena, folder))
        folder = path_folder(arena, folder);
    return folder;
}

static const char *choose_top(Arena *arena, const char *folder) {
    const char *top = find_top(arena, folder);
    const char *name = path_name(folder);
    const char *parent = path_folder(arena, folder);
    if (top == folder || has_source_folder(arena, folder))
        return NULL;
    // The helpers of a package that is named for tests may have any name.
    if (is_workspace(arena, top) && (strstr(name, "test") || strstr(name, "spec")) &&
        !has(arena, folder, "index.js") && !has_key(arena, folder, "exports"))
        return top;
    if (sources_is_test(path_join(arena, name, "package.json")) &&
        (has(arena, parent, "package.json") || has_source_folder(arena, parent)))
        return parent;
    return sources_find_with_generated(arena, folder, extensions).count ? NULL : top;
}

const char *test_package_root(Arena *arena, const char *folder) {
    const char *top = has_key(arena, folder, "test") ? choose_top(arena, folder) : NULL;
    const char *home = getenv("HOME");
    return top && strcmp(top, "/") != 0 && !(home && strcmp(home, top) == 0) ? top : NULL;
}
