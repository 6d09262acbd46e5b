#include "run/runners/command/script.h"

#include "os/file.h"
#include "run/python/python.h"

#include <string.h>

// The path relative to the root, when it is a file of the project; or NULL.
static const char *own_file(Arena *arena, const Config *config, const char *path) {
    const char *real;
    return path_resolve(arena, path_join(arena, config->root, path), &real) || file_is_folder(real)
               ? NULL
               : path_beneath(config->root, real);
}

static const char *module_file(Arena *arena, const Config *config, const char *module) {
    const char *path = str_replace(arena, str_of(module), STR("."), STR("/")).data;
    const char *main = own_file(arena, config, format(arena, "%s/__main__.py", path));
    return main ? main : own_file(arena, config, format(arena, "%s.py", path));
}

static const char *find_program(Arena *arena, const Config *config, const char *name) {
    return path_find_program(arena,
                             strchr(name, '/') ? path_join(arena, config->root, name) : name);
}

static bool is_python(const char *program) {
    const char *name = path_name(program);
    return str_starts_with(str_of(name), STR("python")) &&
           strspn(name + strlen("python"), "0123456789.") == strlen(name + strlen("python"));
}

static Target detect_as_program(Arena *arena, const Config *config, const Runner *runner,
                                const char *file) {
    Config *as_program = arena_copy(arena, config, sizeof *config);
    as_program->command = NULL;
    Target target = {as_program};
    if (file)
        array_push(arena, &as_program->programs, file);
    // The command itself will say what is wrong, when it runs.
    return !file || runner->detect(arena, &target) ? (Target){0} : target;
}

static CommandScript detect_python(Arena *arena, const Config *config, const Template *template) {
    const char *const *words = template->words.items;
    const char *first = own_file(arena, config, words[0]);
    bool is_direct = first && strchr(words[0], '/') && !is_python(first);
    const char *interpreter = is_direct
                                  ? python_of_script(arena, path_join(arena, config->root, first))
                              : is_python(words[0]) ? find_program(arena, config, words[0])
                                                    : NULL;
    bool is_module = !is_direct && template->words.count > 2 && strcmp(words[1], "-m") == 0;
    CommandScript script = {.words = is_direct ? 1 : is_module ? 3 : 2};
    if (!interpreter || template->words.count < script.words)
        return script;
    const char *last = words[script.words - 1];
    script.target = detect_as_program(arena, config, &runner_python_subject,
                                      is_module ? module_file(arena, config, last)
                                                : own_file(arena, config, last));
    PythonState *python = script.target.state;
    if (!python)
        return script;
    python->interpreter.items[0] = interpreter;
    python->environment = template->settings;
    if (is_module)
        array_push(arena, &python->arguments, last);
    return script;
}

CommandScript script_detect(Arena *arena, const Config *config, const Template *template) {
    const char *const *words = template->words.items;
    if (template->script || config->build_command)
        return (CommandScript){0};
    if (strcmp(words[0], "node") != 0)
        return detect_python(arena, config, template);
    bool is_script = template->words.count > 1 && path_has_extension(words[1], ".js .cjs .mjs");
    return (CommandScript){detect_as_program(arena, config, &runner_node_subject,
                                             is_script ? own_file(arena, config, words[1]) : NULL),
                           2};
}
