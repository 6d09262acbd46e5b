#include "sandbox/private_folders.h"

#include "os/file.h"
#include "sandbox/obstacle.h"

#include <stdlib.h>

static const char *const variables[] = {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
                                        "XDG_DATA_HOME", "XDG_STATE_HOME"};
static const char *const in_home[] = {".cache", ".config", ".local", ".local/share",
                                      ".local/state"};
_Static_assert(3 + COUNT_OF(variables) + COUNT_OF(in_home) <= MOST_PRIVATE_FOLDERS, "each fits");

// NULL unless it is a folder other than the top one.
static const char *resolved(Arena *arena, const char *path) {
    return path && *path == '/' && !path_resolve(arena, path, &path) && file_is_folder(path) &&
                   path[1]
               ? path
               : NULL;
}

static void add(Arena *arena, Strings *folders, const char *path) {
    path = resolved(arena, path);
    if (path)
        array_push(arena, folders, path);
}

Strings private_home_folders(Arena *arena) {
    Strings folders = {0};
    const char *home = getenv("HOME");
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        add(arena, &folders, getenv(variables[i]));
    for (size_t i = 0; home && i < COUNT_OF(in_home); i++)
        add(arena, &folders, path_join(arena, home, in_home[i]));
    return folders;
}

// An overlay shows neither the mounts nor the sockets beneath it.
static bool can_cover(Arena *arena, const char *folder, const char *root, const Permits *permits) {
    return !path_beneath(root, folder) && !path_beneath("/dev", folder) &&
           !obstacle_mount(arena, folder) && !path_beneath_any(permits->writes, folder) &&
           !path_beneath_any(permits->sockets, folder);
}

Strings private_folders(Arena *arena, const char *root, const Permits *permits,
                        const HiddenPaths *hidden) {
    Strings wanted = {0};
    add(arena, &wanted, "/tmp");
    add(arena, &wanted, "/var/tmp");
    Strings homes = private_home_folders(arena);
    array_append(arena, &wanted, homes);
    // Test runners keep their caches there, and it may be a link to another checkout's.
    add(arena, &wanted, path_join(arena, root, "node_modules"));
    Strings folders = {0};
    array_each (folder, &wanted) {
        bool is_nested = path_beneath_any(folders, *folder);
        array_each (earlier, &folders)
            is_nested |= path_beneath(*folder, *earlier) != NULL;
        if (!is_nested && !hidden_paths_hide(hidden, *folder) &&
            can_cover(arena, *folder, root, permits))
            array_push(arena, &folders, *folder);
    }
    return folders;
}

Strings private_settings(Arena *arena, const char *mirror, const Permits *permits) {
    Strings settings = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *folder = resolved(arena, getenv(variables[i]));
        if (folder && !path_beneath_any(permits->writes, folder))
            array_push(arena, &settings, format(arena, "%s=%s%s", variables[i], mirror, folder));
    }
    return settings;
}
