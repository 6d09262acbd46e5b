#include "serve/lsp/root.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/cases.h"
#include "project/manifests.h"
#include "project/snapshot.h"

enum { LARGEST_MANIFEST = 1 << 20 };

static const char test_folders[] = "test tests __tests__ spec";
static const char watched_extensions[] =
    ".c .h .py .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .in .out .status .bnf .mk .cmake";
// These count only where the path reads as that of a case.
static const char case_extensions[] = ".txt .dat .ans .expected .input .output";
static const char watched_names[] = "package.json tsconfig.json";

bool root_is_config(const char *path) {
    return str_is_one_of(str_of(path_name(path)), config_names);
}

const char *root_config(Arena *arena, const char *folder) {
    return manifests_find(arena, folder, config_names);
}

static const char *const watched_lists[] = {config_names, python_manifests, c_manifests,
                                            watched_names};

bool root_is_watched(Arena *arena, const char *path) {
    bool is_watched = path_has_extension(path, watched_extensions);
    for (size_t i = 0; i < COUNT_OF(watched_lists); i++)
        is_watched |= str_is_one_of(str_of(path_name(path)), watched_lists[i]);
    is_watched |= path_has_extension(path, case_extensions) && cases_may_include(arena, path);
    return is_watched && !snapshot_lies_in_packages(path) &&
           !str_contains(str_of(path_folder(arena, path_join(arena, "/", path))), STR("/."));
}

static void add_alternatives(Buffer *pattern, const char *prefix, const char *words) {
    Str rest = str_of(words);
    for (Str word; str_next(&rest, ' ', &word);)
        buffer_format(pattern, "%s%s%.*s", pattern->size ? "," : "", prefix, STR_ARG(word));
}

const char *root_watch_pattern(Arena *arena) {
    Buffer names = {.arena = arena};
    add_alternatives(&names, "*", watched_extensions);
    add_alternatives(&names, "*", case_extensions);
    for (size_t i = 0; i < COUNT_OF(watched_lists); i++)
        add_alternatives(&names, "", watched_lists[i]);
    return format(arena, "**/{%s}", buffer_str(&names).data);
}

// A package of a monorepo that names no way to test it is tested from above.
static bool is_tested_package(Arena *arena, const char *folder) {
    Str text = {0};
    if (file_read(arena, path_join(arena, folder, "package.json"), LARGEST_MANIFEST, &text))
        return false;
    return str_contains(text, STR("\"test\"")) || str_contains(text, STR("\"mocha\"")) ||
           str_contains(text, STR("\"jest\"")) || str_contains(text, STR("\"vitest\""));
}

// Each subfolder of a C project may have a build file, so there the outermost counts.
static const char *find_by_manifest(Arena *arena, Strings above, const Language *language) {
    const char *found = NULL;
    array_each (folder, &above) {
        if (language == &language_c)
            found = manifests_find(arena, *folder, c_manifests) ? *folder : found;
        else if (language == &language_python
                     ? manifests_find(arena, *folder, python_manifests) != NULL
                     : is_tested_package(arena, *folder))
            return *folder;
    }
    return found;
}

static const char *find_by_tests(Arena *arena, Strings above) {
    array_each (folder, &above)
        if (manifests_find(arena, *folder, test_folders) || manifests_find(arena, *folder, ".git"))
            return *folder;
    return above.items[0];
}

const char *root_find(Arena *arena, Strings folders, const char *path) {
    const char *limit = NULL;
    array_each (folder, &folders)
        if (path_beneath(*folder, path) && (!limit || path_beneath(limit, *folder)))
            limit = *folder;
    if ((folders.count && !limit) ||
        snapshot_lies_in_packages(limit ? path_beneath(limit, path) : path))
        return NULL;
    Strings above = manifests_folders_above(arena, path, limit);
    if (above.count == 0)
        return NULL;
    if (root_is_config(path))
        return above.items[0];
    array_each (folder, &above)
        if (root_config(arena, *folder))
            return *folder;
    const Language *language = language_of(path);
    const char *found = language ? find_by_manifest(arena, above, language) : NULL;
    if (found || !language)
        return found;
    return limit && !manifests_is_shared(arena, limit) ? limit
           : limit                                     ? NULL
                                                       : find_by_tests(arena, above);
}
