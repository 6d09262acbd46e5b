#include "project/census.h"

#include "lang/language.h"
#include "os/file.h"
#include "project/cases.h"
#include "project/glob.h"
#include "project/sources.h"

#include <string.h>

static const char skipped_folders[] = "node_modules bower_components site-packages __pycache__ "
                                      "CMakeFiles build dist out coverage htmlcov";
static const char skipped_extensions[] = ".o .a .so .d .pyc .gcda .gcno .swp .swx .swo .tmp .bak";
static const char *const settings[] = {
    "darn.y*ml", "package.json",   "*-lock.*", "*.lock",   "tsconfig*.json", "*.config.*",
    ".mocharc*", ".babelrc*",      ".swcrc",   ".env*",    "pyproject.toml", "setup.cfg",
    "*.ini",     "CMakeLists.txt", "*.cmake",  "*akefile", "*.mk",           "meson*",
    "*.h.in",    "configure*",     "*.inc",    "*.def",    "*.workspace.*",
};

static bool counts_folder(Str name) {
    return !str_starts_with(name, STR(".")) && !str_is_one_of(name, skipped_folders) &&
           !str_ends_with(name, STR(".egg-info"));
}

static bool counts_file(const char *name) {
    return !str_is_one_of(str_of(path_extension(name)), skipped_extensions) &&
           !str_ends_with(str_of(name), STR("~")) && !strchr(name, '#');
}

bool census_counts(const char *path) {
    Str rest = str_of(path);
    for (Str part; str_next(&rest, '/', &part) && rest.size;)
        if (!counts_folder(part))
            return false;
    return counts_file(path_name(path));
}

static void add_file(Arena *arena, const char *path, FileFacts facts, Census *census) {
    if (facts.is_regular && map_add(arena, &census->by_path, str_of(path)))
        array_push(arena, &census->files, (CensusEntry){path, facts.size, facts.modified});
}

static void add_folder(Arena *arena, const char *root, const char *folder, Census *census) {
    const char *absolute = *folder ? path_join(arena, root, folder) : root;
    Strings names = {0};
    if (folder_list(arena, absolute, &names))
        return;
    array_each (name, &names)
        if (*folder && str_is_one_of(str_of(*name), "pyvenv.cfg conda-meta CMakeCache.txt"))
            return;
    array_push(arena, &census->folders, absolute);
    array_each (name, &names) {
        const char *path = *folder ? path_join(arena, folder, *name) : *name;
        FileFacts facts = file_facts(path_join(arena, root, path));
        if (facts.is_folder && counts_folder(str_of(*name)))
            add_folder(arena, root, path, census);
        else if (counts_file(*name))
            add_file(arena, path, facts, census);
    }
}

static const char *as_counted(const Config *config, const char *path) {
    const char *inside = path_beneath(config->root, path);
    return inside ? inside : path;
}

// Cases may lie in a folder such as out/, which is otherwise skipped.
static void add_cases(Arena *arena, const Config *config, Census *census) {
    add_folder(arena, config->root, as_counted(config, config->cases), census);
    Strings paths = cases_files(arena, config->cases);
    array_each (path, &paths)
        if (!map_get(&census->by_path, str_of(as_counted(config, *path))) &&
            file_facts(*path).is_regular) {
            add_folder(arena, config->root, as_counted(config, path_folder(arena, *path)), census);
            add_file(arena, as_counted(config, *path), file_facts(*path), census);
        }
}

Census census_take(Arena *arena, const Config *config, Strings also) {
    Census census = {0};
    add_folder(arena, config->root, "", &census);
    if (config->cases)
        add_cases(arena, config, &census);
    if (config->file)
        add_file(arena, as_counted(config, config->file), file_facts(config->file), &census);
    array_each (path, &also)
        if (!map_get(&census.by_path, str_of(*path)))
            add_file(arena, *path, file_facts(path_join(arena, config->root, *path)), &census);
    array_each (file, &census.files)
        map_put(arena, &census.by_path, str_of(file->path), file);
    return census;
}

Strings census_changes(Arena *arena, const Census *before, const Census *after) {
    Strings paths = {0};
    array_each (file, &after->files) {
        const CensusEntry *old = map_get(&before->by_path, str_of(file->path));
        if (!old || old->size != file->size || old->modified != file->modified)
            array_push(arena, &paths, file->path);
    }
    array_each (file, &before->files)
        if (!map_get(&after->by_path, str_of(file->path)))
            array_push(arena, &paths, str_terminated(arena, str_of(file->path)));
    return paths;
}

bool census_is_setting(const Config *config, const char *path) {
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (glob_matches(settings[i], path_name(path)))
            return true;
    const char *cases = config->cases ? as_counted(config, config->cases) : NULL;
    bool is_case = cases && (!*cases || path_beneath(cases, path));
    return path[0] == '/' ||
           (config->file && strcmp(as_counted(config, config->file), path) == 0) ||
           (!language_of(path) && (is_case || sources_is_test(path)));
}
