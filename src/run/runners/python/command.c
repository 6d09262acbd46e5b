// A test command that starts one of Python's runners:
//
//   [NAME=VALUE...] [uv run] (pytest | django-admin test | ./manage.py test) ARGUMENT...
//   [NAME=VALUE...] [uv run] python [OPTION...] (-m MODULE | SCRIPT) ARGUMENT...
#include "os/file.h"
#include "run/runners/python/runner.h"
#include "text/words.h"

#include <string.h>

static bool is_python(const char *program) {
    return str_starts_with(str_of(path_name(program)), STR("python"));
}

static const char *find_program(Arena *arena, const char *root, const char *name) {
    const char *path = strchr(name, '/') ? path_join(arena, root, name) : NULL;
    return !path ? path_find_program(arena, name) : file_exists(path) ? path : NULL;
}

// Puts the interpreter in place of the program that the command starts with.
static Error *choose_interpreter(Arena *arena, const char *root, bool is_through_tool,
                                 PythonState *python) {
    const char *program = python->interpreter.items[0];
    bool is_script = path_has_extension(program, ".py");
    if (!is_script && (strchr(program, '/') ||
                       (is_python(program) && !str_is_one_of(str_of(program), "python python3")))) {
        const char *found = find_program(arena, root, program);
        python->interpreter.items[0] = is_python(program) ? found : python_of_script(arena, found);
        return python->interpreter.items[0]
                   ? NULL
                   : error_new(arena, ERROR_PROJECT, "install it, or correct the command",
                               "the test command's `%s` was not found", program);
    }
    PythonInterpreter interpreter;
    TRY(python_find(arena, root, &interpreter));
    if (str_is_one_of(str_of(python->kind), "pytest django") &&
        (is_through_tool || !is_python(program)))
        python_find_with(arena, root, python->kind, &interpreter);
    python_use(arena, root, interpreter, python);
    return NULL;
}

static bool is_at(Strings words, size_t at, const char *choices) {
    return at < words.count && str_is_one_of(str_of(words.items[at]), choices);
}

static bool runs_django(Arena *arena, const char *root, Strings words, size_t at) {
    return at < words.count && path_has_extension(words.items[at], ".py") &&
           django_is_script(arena, root, words.items[at]) &&
           (is_at(words, at + 1, "test") || strcmp(path_name(words.items[at]), "manage.py") != 0);
}

// Sets the kind from what follows the interpreter's options, and says where the arguments start.
static size_t read_module(Arena *arena, const char *root, Strings words, size_t at,
                          PythonState *python) {
    if (is_at(words, at, "-m") && is_at(words, at + 1, "pytest unittest doctest")) {
        python->kind = words.items[at + 1];
        return at + 2;
    }
    if (runs_django(arena, root, words, at) ||
        (is_at(words, at, "-m") && is_at(words, at + 1, "django") && is_at(words, at + 2, "test")))
        python->kind = "django";
    return at;
}

Error *python_read_command(Arena *arena, const Config *config, PythonState *python) {
    Strings words = {0};
    if (!words_split(arena, config->test_command, &words))
        return NULL;
    size_t at = 0;
    for (; at < words.count && word_is_assignment(words.items[at]); at++)
        array_push(arena, &python->environment, words.items[at]);
    bool is_through_tool = is_at(words, at, "uv poetry pdm hatch") && is_at(words, at + 1, "run");
    at += is_through_tool ? 2 : 0;
    if (at == words.count)
        return NULL;
    const char *program = words.items[at++];
    Str name = str_of(path_name(program));
    array_push(arena, &python->interpreter, program);
    if (str_is_one_of(name, "pytest py.test pytest-3")) {
        python->kind = "pytest";
    } else if (str_is(name, "django-admin") && is_at(words, at, "test")) {
        python->kind = "django";
        strings_add(arena, &python->arguments, "-m", "django");
    } else if (is_python(program)) {
        for (; at < words.count && !is_at(words, at, "-m") &&
               !path_has_extension(words.items[at], ".py");
             at++)
            array_push(arena, &python->interpreter, words.items[at]);
        at = read_module(arena, config->root, words, at, python);
    } else if (runs_django(arena, config->root, words, --at)) {
        python->kind = "django";
    }
    strings_append(arena, &python->arguments, (Strings){words.items + at, words.count - at});
    return python->kind ? choose_interpreter(arena, config->root, is_through_tool, python) : NULL;
}
