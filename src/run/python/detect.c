// Whether a project's tests are for pytest or for unittest, and how they are started.
#include "os/file.h"
#include "project/sources.h"
#include "run/python/python.h"
#include "text/words.h"

#include <string.h>

enum { DEEPEST_TEST = 6, CONFIGURATION_LIMIT = 1 << 20 };

static const char foreign_folders[] = "node_modules site-packages __pycache__ build dist venv";

// What the project's files say of its tests.
typedef struct {
    Arena *arena;
    const char *root;
    const char *first; // the first test file among the least deep, relative to the root
    size_t depth;
    bool needs_pytest;
} Survey;

static bool file_has(Arena *arena, const char *root, const char *path, const char *part) {
    Str text = {0};
    return !file_read(arena, path_join(arena, root, path), CONFIGURATION_LIMIT, &text) &&
           str_contains(text, str_of(part));
}

static bool configures_pytest(Arena *arena, const char *root) {
    static const char *const signs[][2] = {
        {"pytest.ini", ""},
        {".pytest.ini", ""},
        {"pytest.toml", ""},
        {"conftest.py", ""},
        {"tox.ini", "[pytest]"},
        {"setup.cfg", "[tool:pytest]"},
        {"pyproject.toml", "[tool.pytest"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (file_has(arena, root, signs[i][0], signs[i][1]))
            return true;
    return false;
}

static bool is_test_file(Str name) {
    return str_ends_with(name, STR("_test.py")) ||
           (str_starts_with(name, STR("test")) && str_ends_with(name, STR(".py")));
}

static void look_for_tests(Survey *survey, const char *folder, size_t depth) {
    Arena *arena = survey->arena;
    Strings names = {0};
    if (depth > DEEPEST_TEST || (survey->first && depth >= survey->depth) ||
        folder_list(arena, path_join(arena, survey->root, folder), &names))
        return;
    array_each (name, &names)
        if (str_is_one_of(str_of(*name), "pyvenv.cfg conda-meta"))
            return;
    array_each (name, &names) {
        const char *path = *folder ? path_join(arena, folder, *name) : *name;
        if (**name == '.' || str_is_one_of(str_of(*name), foreign_folders))
            continue;
        if (file_is_folder(path_join(arena, survey->root, path))) {
            look_for_tests(survey, path, depth + 1);
        } else if (is_test_file(str_of(*name))) {
            survey->needs_pytest |= file_has(arena, survey->root, path, "import pytest") ||
                                    file_has(arena, survey->root, path, "\ndef test") ||
                                    !file_has(arena, survey->root, path, "unittest");
            if (!survey->first || depth < survey->depth)
                survey->first = path;
            survey->depth = depth;
        }
    }
}

// Discovery from the root enters only packages, and takes only test*.py.
static void add_discovery(Arena *arena, const char *root, const char *first, Strings *arguments) {
    const char *start = path_folder(arena, path_join(arena, root, first));
    const char *top = start;
    while (strcmp(top, root) != 0 && file_exists(path_join(arena, top, "__init__.py")))
        top = path_folder(arena, top);
    top = path_beneath(root, top);
    const char *pattern =
        str_starts_with(str_of(path_name(first)), STR("test")) ? "test*.py" : "*_test.py";
    const char *words[] = {"discover", "-s", top && *top ? top : ".", "-p", pattern};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        array_push(arena, arguments, words[i]);
}

static const char *find_program(Arena *arena, const char *root, const char *name) {
    const char *path = strchr(name, '/') ? path_join(arena, root, name) : NULL;
    return !path ? path_find_program(arena, name) : file_exists(path) ? path : NULL;
}

// With no environment of the project's, the pytest on PATH says where it is installed.
static const char *interpreter_with_pytest(Arena *arena, const char *usual, bool is_chosen) {
    if (python_has_pytest(arena, usual))
        return usual;
    return is_chosen ? NULL : python_of_script(arena, path_find_program(arena, "pytest"));
}

// The interpreter of a command that starts with `program`.
static Error *interpreter_for(Arena *arena, const char *root, const char *program,
                              const char **interpreter) {
    bool is_chosen;
    bool is_python = str_starts_with(str_of(path_name(program)), STR("python"));
    const char *found = find_program(arena, root, program);
    if (strchr(program, '/') || (is_python && !str_is_one_of(str_of(program), "python python3"))) {
        *interpreter = is_python ? found : python_of_script(arena, found);
        return *interpreter ? NULL
                            : error_new(arena, ERROR_PROJECT, "install it, or correct the command",
                                        "the test command's `%s` was not found", program);
    }
    TRY(python_find(arena, root, interpreter, &is_chosen));
    const char *better = is_python ? NULL : interpreter_with_pytest(arena, *interpreter, is_chosen);
    if (better)
        *interpreter = better;
    return NULL;
}

// Takes [NAME=VALUE...] [uv run] (pytest | python [OPTION...] -m (pytest | unittest)) ARGUMENT...
static Error *read_command(Arena *arena, const Config *config, Python *python) {
    Strings words = {0};
    if (!words_split(arena, config->test_command, &words))
        return NULL;
    size_t at = 0;
    for (; at < words.count && strchr(words.items[at], '='); at++)
        array_push(arena, &python->environment, words.items[at]);
    if (at + 1 < words.count && str_is_one_of(str_of(words.items[at]), "uv poetry pdm") &&
        strcmp(words.items[at + 1], "run") == 0)
        at += 2;
    if (at == words.count)
        return NULL;
    const char *program = words.items[at++];
    array_push(arena, &python->interpreter, program);
    if (str_is_one_of(str_of(path_name(program)), "pytest py.test pytest-3")) {
        python->kind = "pytest";
    } else if (str_starts_with(str_of(path_name(program)), STR("python"))) {
        for (; at < words.count && strcmp(words.items[at], "-m") != 0; at++)
            array_push(arena, &python->interpreter, words.items[at]);
        if (at + 1 < words.count && str_is_one_of(str_of(words.items[at + 1]), "pytest unittest"))
            python->kind = words.items[at + 1];
        at += 2;
    }
    for (; at < words.count; at++)
        array_push(arena, &python->arguments, words.items[at]);
    return python->kind ? interpreter_for(arena, config->root, program, python->interpreter.items)
                        : NULL;
}

// With tests in no file of their own, those of the FILEs are meant.
static void take_files_as_tests(Arena *arena, const Config *config, Survey *survey,
                                Python *python) {
    array_each (path, &config->files) {
        bool is_python = strcmp(path_extension(*path), ".py") == 0;
        bool has_function = is_python && file_has(arena, config->root, *path, "\ndef test");
        survey->needs_pytest |= has_function;
        if (has_function || (is_python && file_has(arena, config->root, *path, "TestCase")))
            array_push(arena, &python->arguments, *path);
    }
}

static Error *read_project(Arena *arena, const Config *config, Python *python) {
    Survey survey = {arena, config->root};
    look_for_tests(&survey, "", 0);
    bool is_configured = configures_pytest(arena, config->root);
    if (!survey.first)
        take_files_as_tests(arena, config, &survey, python);
    if (!survey.first && !is_configured && python->arguments.count == 0)
        return NULL;
    const char *usual;
    bool is_chosen;
    TRY(python_find(arena, config->root, &usual, &is_chosen));
    const char *with_pytest = interpreter_with_pytest(arena, usual, is_chosen);
    bool is_pytest = with_pytest || is_configured || survey.needs_pytest;
    python->kind = is_pytest ? "pytest" : "unittest";
    array_push(arena, &python->interpreter, with_pytest ? with_pytest : usual);
    if (!is_pytest && survey.first)
        add_discovery(arena, config->root, survey.first, &python->arguments);
    return NULL;
}

Error *python_detect_tests(Arena *arena, Target *target, const Runner *runner, const char *kind) {
    const Config *config = target->config;
    if (config->programs.count || config->function_file || config->command || config->cases ||
        config->build_command)
        return NULL;
    Python *python = NEW(arena, Python);
    TRY(config->test_command ? read_command(arena, config, python)
                             : read_project(arena, config, python));
    if (!python->kind || strcmp(python->kind, kind) != 0)
        return NULL;
    target->runner = runner;
    target->title = kind;
    target->state = python;
    target->editable = sources_find(arena, config, "", ".py");
    return NULL;
}
