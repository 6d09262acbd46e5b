#include "project/manifests.h"

#include "os/file.h"
#include "project/sources.h"

#include <string.h>

enum { MOST_PROJECTS = 4 };

const char config_names[] = "darn.yml darn.yaml";
const char python_manifests[] =
    "pyproject.toml setup.py setup.cfg tox.ini pytest.ini .pytest.ini pytest.toml .pytest.toml";
const char c_manifests[] =
    "Makefile makefile GNUmakefile CMakeLists.txt meson.build configure.ac Makefile.am";
const char manifests_of_linters[] = ".clang-format .prettier* .eslint*";
const char manifests_with_tests[] = "CMakeLists.txt Makefile meson.build";
const char manifests_with_hash_comments[] =
    "*akefile *.mk CMakeLists.txt *.cmake meson.build pyproject.toml setup.cfg requirements*.txt";

const char *manifests_find(Arena *arena, const char *folder, const char *names) {
    Str rest = str_of(names);
    for (Str name; str_next(&rest, ' ', &name);) {
        const char *path = path_join(arena, folder, str_terminated(arena, name));
        if (file_exists(path))
            return path;
    }
    return NULL;
}

bool manifests_is_shared(Arena *arena, const char *folder) {
    const char *home = getenv("HOME");
    return str_is_one_of(str_of(folder), "/ /tmp /var/tmp /dev/shm") ||
           (home && !path_resolve(arena, home, &home) && path_beneath(folder, home));
}

Strings manifests_folders_above(Arena *arena, const char *path, const char *limit) {
    Strings above = {0};
    for (const char *folder = path; strcmp(folder, "/") != 0;) {
        folder = path_folder(arena, folder);
        if (limit ? !path_beneath(limit, folder) : manifests_is_shared(arena, folder))
            break;
        array_push(arena, &above, folder);
        if (!limit && manifests_find(arena, folder, ".git"))
            break;
    }
    return above;
}

// A C project's build files are not among these, since each of its subfolders may have one.
static bool is_surely_root(Arena *arena, const char *folder) {
    return manifests_find(arena, folder, config_names) ||
           manifests_find(arena, folder, python_manifests) ||
           manifests_find(arena, folder, "package.json manage.py requirements.txt");
}

bool manifests_has_any(Arena *arena, const char *folder) {
    return is_surely_root(arena, folder) || manifests_find(arena, folder, c_manifests);
}

const char *manifests_enclosing(Arena *arena, const char *folder) {
    if (is_surely_root(arena, folder) || manifests_find(arena, folder, ".git"))
        return NULL;
    Strings above = manifests_folders_above(arena, folder, NULL);
    const char *outermost = NULL;
    array_each (each, &above) {
        if (is_surely_root(arena, *each))
            return outermost ? outermost : *each;
        outermost = manifests_find(arena, *each, c_manifests) ? *each : outermost;
    }
    return outermost;
}

static void find_beneath(Arena *arena, const char *root, const char *inner, Strings *found) {
    Strings names = folder_names(arena, inner ? path_join(arena, root, inner) : root);
    array_each (name, &names) {
        const char *relative = inner ? path_join(arena, inner, *name) : *name;
        const char *path = path_join(arena, root, relative);
        if (found->count == MOST_PROJECTS || **name == '.' || !file_facts(path).is_folder ||
            str_is_one_of(str_of(*name),
                          "doc docs example examples demo bench benchmark benchmarks") ||
            !sources_looks_own(&(Config){root}, path_join(arena, relative, "a.c")))
            continue;
        if (manifests_has_any(arena, path))
            array_push(arena, found, relative);
        else if (!inner)
            find_beneath(arena, root, relative, found);
    }
}

Strings manifests_beneath(Arena *arena, const char *folder) {
    Strings found = {0};
    find_beneath(arena, folder, NULL, &found);
    return found;
}
