// Finding the interpreter. Nothing is run for it, since detection comes before there is a box.
#include "os/file.h"
#include "run/python/python.h"

#include <glob.h>
#include <string.h>

enum { SCRIPT_LIMIT = 64 << 10 };

static const char *in_environment(Arena *arena, const char *folder) {
    const char *path = folder && *folder ? path_join(arena, folder, "bin/python") : NULL;
    return path && file_exists(path) ? path : NULL;
}

static Str pyenv_version(Arena *arena, const char *folder, const char *home) {
    const char *chosen = getenv("PYENV_VERSION");
    Str text = str_of(chosen ? chosen : "");
    for (const char *below = ""; text.size == 0 && strcmp(folder, below) != 0;
         below = folder, folder = path_folder(arena, folder))
        if (file_read(arena, path_join(arena, folder, ".python-version"), SCRIPT_LIMIT, &text))
            text = STR("");
    if (text.size == 0 && file_read(arena, path_join(arena, home, "version"), SCRIPT_LIMIT, &text))
        return STR("");
    text = str_copy(arena, str_trim(text));
    return str_slice(text, 0, strcspn(text.data, ": \t\r\n"));
}

// A shim of pyenv's takes several times as long to start as the interpreter that it stands for.
static const char *behind_shim(Arena *arena, const char *root, const char *program) {
    const char *shims = program ? path_folder(arena, program) : "";
    if (strcmp(path_name(shims), "shims") != 0)
        return program;
    const char *home = path_folder(arena, shims);
    const char *real = format(arena, "%s/versions/%.*s/bin/%s", home,
                              STR_ARG(pyenv_version(arena, root, home)), path_name(program));
    return file_exists(real) ? real : program;
}

Error *python_find(Arena *arena, const char *root, const char **path, bool *is_chosen) {
    const char *environments[] = {path_join(arena, root, ".venv"), path_join(arena, root, "venv"),
                                  getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX")};
    *path = NULL;
    for (size_t i = 0; i < COUNT_OF(environments) && !*path; i++)
        *path = in_environment(arena, environments[i]);
    *is_chosen = *path != NULL;
    if (!*path)
        *path = path_find_program(arena, "python3");
    if (!*path)
        *path = path_find_program(arena, "python");
    *path = behind_shim(arena, root, *path);
    return *path ? NULL
                 : error_new(arena, ERROR_PROJECT,
                             "install Python 3.8 or later, or create the project's .venv",
                             "no Python interpreter was found");
}

const char *python_of_script(Arena *arena, const char *script) {
    Str text = {0};
    Str line = {0};
    Str word = {0};
    if (!script || file_read(arena, script, SCRIPT_LIMIT, &text) ||
        !str_starts_with(text, STR("#!")) || !str_next(&text, '\n', &line))
        return NULL;
    line = str_trim(str_from(line, 2));
    while (str_next(&line, ' ', &word))
        if (str_starts_with(str_of(path_name(str_terminated(arena, word))), STR("python")))
            return path_find_program(arena, str_terminated(arena, word));
    // A long path is started through the shell, and a version manager has shims side by side.
    const char *beside = path_join(arena, path_folder(arena, script), "python3");
    return file_exists(beside) ? beside : NULL;
}

static bool has_match(Arena *arena, const char *folder, const char *pattern) {
    Buffer escaped = {.arena = arena};
    for (; *folder; folder++)
        buffer_format(&escaped, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    buffer_format(&escaped, "/%s/pytest/__init__.py", pattern);
    glob_t found;
    bool matches = glob(buffer_str(&escaped).data, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return matches;
}

static bool prefix_has_pytest(Arena *arena, const char *prefix) {
    return has_match(arena, prefix, "lib*/python3*/*-packages") ||
           has_match(arena, prefix, "local/lib*/python3*/*-packages");
}

// The installation that a virtual environment also takes packages from, or NULL.
static const char *shared_prefix(Arena *arena, Str settings) {
    size_t at = str_find(settings, STR("home = "));
    Str home = {0};
    if (at == STR_NOT_FOUND || !str_contains(settings, STR("include-system-site-packages = true")))
        return NULL;
    settings = str_from(settings, at + strlen("home = "));
    str_next(&settings, '\n', &home);
    return path_folder(arena, str_terminated(arena, str_trim(home)));
}

bool python_has_pytest(Arena *arena, const char *interpreter) {
    Str rest = str_of(getenv("PYTHONPATH") ? getenv("PYTHONPATH") : "");
    for (Str folder; str_next(&rest, ':', &folder);)
        if (folder.size && has_match(arena, str_terminated(arena, folder), "."))
            return true;
    const char *prefix = path_folder(arena, path_folder(arena, interpreter));
    Str settings = {0};
    if (!file_read(arena, path_join(arena, prefix, "pyvenv.cfg"), SCRIPT_LIMIT, &settings)) {
        const char *shared = shared_prefix(arena, settings);
        return prefix_has_pytest(arena, prefix) || (shared && prefix_has_pytest(arena, shared));
    }
    const char *real = interpreter;
    if (path_resolve(arena, interpreter, &real))
        return false;
    const char *home = getenv("HOME");
    // The real program is named for its version, as the user's own packages are.
    const char *personal = format(arena, ".local/lib/%s/site-packages", path_name(real));
    return prefix_has_pytest(arena, path_folder(arena, path_folder(arena, real))) ||
           (home && has_match(arena, home, personal));
}
