// Finding the interpreter. Nothing is run for it, since detection comes before there is a box.
#include "os/file.h"
#include "run/python/python.h"

#include <glob.h>
#include <string.h>

enum { SCRIPT_LIMIT = 64 << 10 };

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

Error *python_find(Arena *arena, const char *root, PythonInterpreter *interpreter) {
    PythonInterpreters environments = python_environments(arena, root);
    array_each (each, &environments) {
        *interpreter = *each;
        if (!each->is_secondary)
            return NULL;
    }
    const char *path = path_find_program(arena, "python3");
    path = behind_shim(arena, root, path ? path : path_find_program(arena, "python"));
    *interpreter = (PythonInterpreter){path, .is_on_path = true};
    return path ? NULL
                : error_new(arena, ERROR_PROJECT,
                            "install Python 3.8 or later, or create the project's .venv",
                            "no Python interpreter was found");
}

bool python_find_with(Arena *arena, const char *root, const char *package,
                      PythonInterpreter *interpreter) {
    if (python_has_package(arena, interpreter->path, package))
        return true;
    PythonInterpreters others = python_environments(arena, root);
    // With no environment of the project's, a package's program says where it is installed.
    const char *program = strcmp(package, "django") == 0 ? "django-admin" : package;
    const char *owner = python_of_script(arena, path_find_program(arena, program));
    for (int secondary = 0; secondary < 2; secondary++) {
        array_each (each, &others) {
            if (each->is_secondary == secondary && python_has_package(arena, each->path, package)) {
                *interpreter = *each;
                return true;
            }
        }
    }
    // A version manager has a shim for each program of any version, so that shows nothing.
    if (!interpreter->is_on_path || !owner ||
        strcmp(behind_shim(arena, root, owner), interpreter->path) == 0)
        return false;
    interpreter->path = owner;
    return true;
}

void python_use(Arena *arena, const char *root, PythonInterpreter interpreter,
                PythonState *python) {
    python->interpreter.items[0] = interpreter.path;
    if (interpreter.has_copy && file_is_folder(path_join(arena, root, "src")))
        array_push(arena, &python->import_folders, "src");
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

static void add_matches(Arena *arena, const char *folder, const char *pattern, Strings *paths) {
    Buffer escaped = {.arena = arena};
    for (; *folder; folder++)
        buffer_format(&escaped, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    buffer_format(&escaped, "/%s", pattern);
    glob_t found;
    bool matches = glob(buffer_str(&escaped).data, 0, NULL, &found) == 0;
    for (size_t i = 0; matches && i < found.gl_pathc; i++)
        array_push(arena, paths, str_terminated(arena, str_of(found.gl_pathv[i])));
    globfree(&found);
}

static void add_prefix(Arena *arena, const char *prefix, Strings *folders) {
    add_matches(arena, prefix, "lib*/python3*/*-packages", folders);
    add_matches(arena, prefix, "local/lib*/python3*/*-packages", folders);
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

Strings python_package_folders(Arena *arena, const char *interpreter) {
    Strings folders = {0};
    Str rest = str_of(getenv("PYTHONPATH") ? getenv("PYTHONPATH") : "");
    for (Str folder; str_next(&rest, ':', &folder);)
        if (folder.size)
            array_push(arena, &folders, str_terminated(arena, folder));
    const char *prefix = path_folder(arena, path_folder(arena, interpreter));
    const char *real = interpreter;
    Str settings = {0};
    if (!file_read(arena, path_join(arena, prefix, "pyvenv.cfg"), SCRIPT_LIMIT, &settings)) {
        const char *shared = shared_prefix(arena, settings);
        add_prefix(arena, prefix, &folders);
        if (shared)
            add_prefix(arena, shared, &folders);
    } else if (!path_resolve(arena, interpreter, &real)) {
        const char *home = getenv("HOME");
        add_prefix(arena, path_folder(arena, path_folder(arena, real)), &folders);
        // The real program is named for its version, as the user's own packages are.
        if (home)
            add_matches(arena, home, format(arena, ".local/lib/%s/site-packages", path_name(real)),
                        &folders);
    }
    return folders;
}

bool python_has_package(Arena *arena, const char *interpreter, const char *package) {
    Strings folders = python_package_folders(arena, interpreter);
    array_each (folder, &folders)
        if (file_exists(format(arena, "%s/%s/__init__.py", *folder, package)))
            return true;
    return false;
}
