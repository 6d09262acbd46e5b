// Where uv, Poetry, PDM, Hatch and tox keep a project's environments. The tools are not asked,
// since each may run the project's code or change its environment.
#include "os/file.h"
#include "run/python/ini.h"
#include "run/python/python.h"

#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *root;
    Str pyproject;
    PythonInterpreters found;
} EnvironmentSearch;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *either(const char *first, const char *second) {
    return first ? first : second;
}

// A path from a setting, which may start with ~ or be relative to the project.
static const char *expand(const EnvironmentSearch *search, const char *path) {
    bool is_in_home = str_starts_with(str_of(path), STR("~/"));
    return is_in_home ? path_join(search->arena, either(variable("HOME"), "/"), path + 2)
                      : path_join(search->arena, search->root, path);
}

static const char *user_folder(const EnvironmentSearch *search, const char *name, const char *usual,
                               const char *tool) {
    return path_join(search->arena, expand(search, either(variable(name), usual)), tool);
}

static void add(EnvironmentSearch *search, const char *folder, PythonInterpreter interpreter) {
    if (!folder)
        return;
    interpreter.path = path_join(search->arena, expand(search, folder), "bin/python");
    if (file_exists(interpreter.path))
        array_push(search->arena, &search->found, interpreter);
}

// Poetry and Hatch both tell projects apart by the start of the SHA-256 of their path.
static const char *project_id(const EnvironmentSearch *search) {
    enum { BYTES = 6 };
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, strlen(search->root), (const uint8_t *)search->root);
    sha256_digest(&hash, sizeof digest, digest);
    struct base64_encode_ctx encoder;
    char *id = NEW_ARRAY(search->arena, char, BASE64_ENCODE_LENGTH(BYTES) + 1);
    base64url_encode_init(&encoder);
    base64_encode_update(&encoder, id, BYTES, digest);
    return id;
}

static int by_newest(const void *a, const void *b) {
    return strverscmp(*(const char *const *)b, *(const char *const *)a);
}

// The names in a folder, with py313 before py39.
static Strings newest_first(Arena *arena, const char *folder) {
    Strings names = folder_names(arena, folder);
    array_sort(&names, by_newest);
    return names;
}

// The members of a workspace share the environment at its root.
static const char *uv_root(const EnvironmentSearch *search) {
    Arena *arena = search->arena;
    for (const char *folder = search->root, *below = ""; strcmp(folder, below) != 0;
         below = folder, folder = path_folder(arena, folder))
        if (str_contains(file_text(arena, folder, "pyproject.toml"), STR("[tool.uv.workspace]")))
            return folder;
    return search->root;
}

static void add_pdm(EnvironmentSearch *search) {
    Str saved = str_trim(file_text(search->arena, search->root, ".pdm-python"));
    const char *path = either(variable("PDM_PYTHON"), str_terminated(search->arena, saved));
    if (*path && file_exists(expand(search, path)))
        array_push(search->arena, &search->found, (PythonInterpreter){expand(search, path)});
}

static const char *poetry_setting(const EnvironmentSearch *search, const char *variable_name,
                                  const char *name) {
    Arena *arena = search->arena;
    const char *folder = either(variable("POETRY_CONFIG_DIR"),
                                user_folder(search, "XDG_CONFIG_HOME", "~/.config", "pypoetry"));
    return either(variable(variable_name),
                  either(ini_value(arena, file_text(arena, search->root, "poetry.toml"), name),
                         ini_value(arena, file_text(arena, folder, "config.toml"), name)));
}

static const char *poetry_folder(const EnvironmentSearch *search) {
    static const char cache_mark[] = "{cache-dir}";
    const char *cache = either(poetry_setting(search, "POETRY_CACHE_DIR", "cache-dir"),
                               user_folder(search, "XDG_CACHE_HOME", "~/.cache", "pypoetry"));
    const char *path = either(poetry_setting(search, "POETRY_VIRTUALENVS_PATH", "virtualenvs.path"),
                              "{cache-dir}/virtualenvs");
    if (str_starts_with(str_of(path), str_of(cache_mark)))
        path = format(search->arena, "%s%s", cache, path + strlen(cache_mark));
    return expand(search, path);
}

// They are named NAME-ID-pyMINOR, and envs.toml holds the choice of `poetry env use`.
static void add_poetry(EnvironmentSearch *search) {
    Arena *arena = search->arena;
    const char *folder = poetry_folder(search);
    Str mark = str_of(format(arena, "-%s-py", project_id(search)));
    Strings names = newest_first(arena, folder);
    array_each (name, &names) {
        size_t at = str_find(str_of(*name), mark);
        if (at == STR_NOT_FOUND)
            continue;
        const char *key = format(arena, "%.*s.minor", (int)(at + mark.size - strlen("-py")), *name);
        const char *minor = ini_value(arena, file_text(arena, folder, "envs.toml"), key);
        add(search, path_join(arena, folder, *name),
            (PythonInterpreter){.is_secondary =
                                    minor && strcmp(minor, *name + at + mark.size) != 0});
    }
}

static const char *hatch_folder(const EnvironmentSearch *search) {
    Arena *arena = search->arena;
    const char *usual = user_folder(search, "XDG_CONFIG_HOME", "~/.config", "hatch/config.toml");
    Str config = file_text(arena, search->root, either(variable("HATCH_CONFIG"), usual));
    const char *data =
        either(variable("HATCH_DATA_DIR"),
               either(ini_value(arena, config, "dirs.data"),
                      user_folder(search, "XDG_DATA_HOME", "~/.local/share", "hatch")));
    return expand(search, either(ini_value(arena, config, "dirs.env.virtual"),
                                 path_join(arena, data, "env/virtual")));
}

// The default environment has the project's name.
static void add_hatch_folder(EnvironmentSearch *search, const char *folder, const char *project) {
    Strings names = newest_first(search->arena, folder);
    array_each (name, &names) {
        bool is_for_tests = strcmp(*name, project) == 0 || strstr(*name, "test");
        if (!str_ends_with(str_of(*name), STR("-build")))
            add(search, path_join(search->arena, folder, *name),
                (PythonInterpreter){.is_secondary = !is_for_tests});
    }
}

// They lie in NAME/ID, unless their folder is in the project or is ~/.virtualenvs.
static void add_hatch(EnvironmentSearch *search) {
    Arena *arena = search->arena;
    Str own = file_text(arena, search->root, "hatch.toml");
    add(search,
        either(variable("HATCH_ENV_TYPE_VIRTUAL_PATH"),
               either(ini_value(arena, own, "envs.default.path"),
                      ini_value(arena, search->pyproject, "tool.hatch.envs.default.path"))),
        (PythonInterpreter){0});
    const char *folder = hatch_folder(search);
    const char *name = ini_value(arena, search->pyproject, "project.name");
    if (path_beneath(search->root, folder))
        add_hatch_folder(search, folder, either(name, ""));
    else if (name && strcmp(folder, expand(search, "~/.virtualenvs")) == 0)
        add(search, path_join(arena, folder, name), (PythonInterpreter){0});
    const char *id = project_id(search);
    Strings projects = newest_first(arena, folder);
    array_each (project, &projects)
        add_hatch_folder(search, format(arena, "%s/%s/%s", folder, *project, id), *project);
}

static const char *tox_folder(const EnvironmentSearch *search) {
    static const char *const places[][2] = {
        {"tox.ini", "tox.work_dir"},       {"tox.ini", "tox.toxworkdir"},
        {"setup.cfg", "tox:tox.work_dir"}, {"setup.cfg", "tox:tox.toxworkdir"},
        {"tox.toml", "work_dir"},          {"pyproject.toml", "tool.tox.work_dir"},
    };
    Arena *arena = search->arena;
    const char *path = variable("TOX_WORK_DIR");
    for (size_t i = 0; i < COUNT_OF(places) && !path; i++)
        path = ini_value(arena, file_text(arena, search->root, places[i][0]), places[i][1]);
    Str rest = str_of(either(path, ".tox"));
    Str first = {0};
    if (str_next(&rest, '/', &first) && str_is_one_of(first, "{toxinidir} {tox_root}"))
        return expand(search, str_terminated(arena, rest));
    return expand(search, either(path, ".tox"));
}

// Those for tests are named as py, py312, py312-django52, 3.12 or unit.
static void add_tox(EnvironmentSearch *search) {
    const char *folder = tox_folder(search);
    Strings names = newest_first(search->arena, folder);
    array_each (each, &names) {
        Str name = str_of(*each);
        Str first = str_slice(name, 0, strcspn(*each, "-"));
        bool is_for_tests = str_starts_with(name, STR("py3")) || str_starts_with(name, STR("3.")) ||
                            str_is_one_of(first, "py python test tests unit");
        if (**each != '.' && !str_starts_with(name, STR("py2")))
            add(search, path_join(search->arena, folder, *each),
                (PythonInterpreter){.is_secondary = !is_for_tests, .has_copy = true});
    }
}

PythonInterpreters python_environments(Arena *arena, const char *root) {
    EnvironmentSearch search = {arena, root, file_text(arena, root, "pyproject.toml")};
    const char *workspace = search.pyproject.size ? uv_root(&search) : root;
    const char *for_uv = variable("UV_PROJECT_ENVIRONMENT");
    // Many people have conda's base environment active all the time.
    bool is_base = strcmp(either(variable("CONDA_DEFAULT_ENV"), ""), "base") == 0;
    const char *folders[] = {for_uv ? path_join(arena, workspace, for_uv) : NULL,
                             ".venv",
                             "venv",
                             variable("VIRTUAL_ENV"),
                             is_base ? NULL : variable("CONDA_PREFIX"),
                             path_join(arena, workspace, ".venv")};
    for (size_t i = 0; i < COUNT_OF(folders) && search.found.count == 0; i++)
        add(&search, folders[i], (PythonInterpreter){0});
    add_pdm(&search);
    add(&search, "env", (PythonInterpreter){0});
    if (search.pyproject.size)
        add_poetry(&search);
    add_hatch(&search);
    add_tox(&search);
    if (is_base)
        add(&search, variable("CONDA_PREFIX"), (PythonInterpreter){0});
    return search.found;
}
