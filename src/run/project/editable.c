// Which files of a project may be edited, and how they are compiled.
#include "os/file.h"
#include "project/sources.h"
#include "run/project/check_lines.h"
#include "run/project/project.h"
#include "text/words.h"

#include <string.h>

static bool has_extension(Strings paths, const char *extensions) {
    array_each (path, &paths)
        if (path_has_extension(*path, extensions))
            return true;
    return false;
}

Strings project_find_sources(Arena *arena, const Config *config, bool is_c, ProjectState *project) {
    bool is_chosen = config->files.count || config->sources.count;
    Strings c_files = sources_find(arena, config, ".c .h");
    Strings scripts = sources_find(arena, config, PROJECT_SCRIPT_EXTENSIONS);
    project->arena = arena;
    // A C project's scripts are its tools, and the reverse, unless the user names both.
    project->has_c = c_files.count && (is_chosen || is_c || c_files.count >= scripts.count);
    Strings editable = project->has_c ? c_files : scripts;
    if (project->has_c && is_chosen)
        strings_append(arena, &editable, scripts);
    project->has_scripts = has_extension(editable, PROJECT_SCRIPT_EXTENSIONS);
    return editable;
}

Strings project_without_checks(Arena *arena, const Config *config, const char *command,
                               Strings editable) {
    static const char *const names[] = {"check", "test", "spec", "smoke", "verif"};
    Strings words = {0};
    Strings kept = {0};
    words_split(arena, command, &words);
    array_each (path, &editable) {
        bool is_run = false;
        bool is_named = false;
        array_each (word, &words)
            is_run |= strcmp(*word + (path_beneath(".", *word) ? 2 : 0), *path) == 0;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            is_named |= strcasestr(*path, names[i]) != NULL;
        if (!is_run || !is_named || !path_has_extension(*path, PROJECT_SCRIPT_EXTENSIONS) ||
            !lines_have_check(
                text_lines(arena, project_read_log(arena, path_join(arena, config->root, *path)))))
            array_push(arena, &kept, *path);
    }
    return kept.count && !config->files.count && !config->sources.count ? kept : editable;
}

Compilations project_compilations_of(Arena *arena, const Target *target, const char *path) {
    return compiled_ways(arena, &((const ProjectState *)target->state)->compiled, path);
}
