#include "project/sources.h"

#include "os/file.h"
#include "project/glob.h"

#include <string.h>

enum { LARGEST_SOURCE = 2 << 20, HEADER_BYTES = 400, MINIFIED_LINE = 2000 };

static const char test_folders[] =
    "test tests __tests__ __mocks__ __fixtures__ spec specs e2e cypress testdata";
static const char foreign_folders[] = "node_modules bower_components site-packages __pycache__";
static const char derived_folders[] = "vendor vendored _vendor third_party build dist out coverage";
static const char *const test_names[] = {
    "test_*",   "*_test.*", "*_tests.*", "*-test.*",   "test-*",      "test.*",       "tests.*",
    "*.test.*", "*.spec.*", "*_spec.*",  "*.test-d.*", "conftest.py", "setupTests.*", "*.setup.*",
};
static const char *const derived_names[] = {
    "*.min.*",  "*.d.ts",   "*.d.mts",  "*.d.cts",    "*.config.*",
    "*.conf.*", "*_pb2.py", "setup.py", "noxfile.py",
};

static bool matches_any(const char *const *patterns, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (glob_matches(patterns[i], name))
            return true;
    return false;
}

static bool has_folder(const char *path, const char *names) {
    Str rest = str_of(path);
    for (Str part; str_next(&rest, '/', &part) && rest.size;)
        if (str_is_one_of(part, names))
            return true;
    return false;
}

bool sources_is_test(const char *path) {
    return has_folder(path, test_folders) ||
           matches_any(test_names, COUNT_OF(test_names), path_name(path));
}

static bool looks_generated(const char *path) {
    Arena *arena = arena_new();
    Str rest = {0};
    bool is_generated = file_read(arena, path, LARGEST_SOURCE, &rest) != NULL;
    Str header = str_slice(rest, 0, MIN(rest.size, HEADER_BYTES));
    is_generated |=
        str_contains(header, STR("@generated")) || str_contains(header, STR("DO NOT EDIT"));
    size_t size = rest.size;
    size_t lines = 0;
    for (Str line; str_next(&rest, '\n', &line);)
        lines++;
    arena_free(arena);
    return is_generated || size > lines * MINIFIED_LINE;
}

typedef struct {
    Arena *arena;
    const Config *config;
    const char *extensions;
    bool takes_all;
    Strings found;
} Finder;

static bool is_named(Strings names, const char *path) {
    array_each (name, &names)
        if (strcmp(*name, path) == 0)
            return true;
    return false;
}

bool sources_looks_own(const Config *config, const char *path) {
    if (is_named(config->files, path) || is_named(config->sources, path))
        return true;
    return !sources_is_test(path) && !has_folder(path, foreign_folders) &&
           config_allows_editing(config, path) &&
           (config->sources.count ||
            (!has_folder(path, derived_folders) &&
             !matches_any(derived_names, COUNT_OF(derived_names), path_name(path))));
}

static bool is_source(const Finder *finder, const char *path, const char *absolute) {
    const Config *config = finder->config;
    if (!str_is_one_of(str_of(path_extension(path)), finder->extensions) ||
        !config_allows_editing(config, path))
        return false;
    if (finder->takes_all || is_named(config->files, path) || is_named(config->sources, path))
        return true;
    return sources_looks_own(config, path) && (config->sources.count || !looks_generated(absolute));
}

static void walk(Finder *finder, const char *folder) {
    Arena *arena = finder->arena;
    const char *root = finder->config->root;
    Strings names = {0};
    if (folder_list(arena, path_join(arena, root, folder), &names) ||
        is_named(names, "pyvenv.cfg") || is_named(names, "conda-meta"))
        return;
    array_each (name, &names) {
        const char *path = *folder ? path_join(arena, folder, *name) : *name;
        const char *absolute = path_join(arena, root, path);
        const char *resolved;
        if (**name == '.' || str_is_one_of(str_of(*name), foreign_folders) ||
            path_resolve(arena, absolute, &resolved) || strcmp(resolved, absolute) != 0)
            continue;
        if (file_is_folder(absolute))
            walk(finder, path);
        else if (is_source(finder, path, absolute))
            array_push(arena, &finder->found, path);
    }
}

Strings sources_find(Arena *arena, const Config *config, const char *folder,
                     const char *extensions) {
    Finder finder = {arena, config, extensions};
    walk(&finder, folder);
    return finder.found;
}

Strings sources_find_all(Arena *arena, const char *root, const char *extensions) {
    Finder finder = {arena, &(Config){root}, extensions, true};
    walk(&finder, "");
    return finder.found;
}
