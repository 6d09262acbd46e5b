// A Python script that reads stdin, or a function.
#include "lang/outline/outline.h"
#include "os/file.h"
#include "run/exception.h"
#include "run/python/python.h"
#include "run/subject_imports.h"

#include <string.h>

// `module` is as an import statement spells it, and may start with dots.
static Strings imported_files(Arena *arena, const Target *target, const char *importer,
                              const char *module) {
    const char *root = target->config->root;
    const char *folders[] = {path_folder(arena, importer), root, path_join(arena, root, "src"),
                             path_folder(arena, path_join(arena, root, target->editable.items[0]))};
    const char *stem = outline_dotted_path(arena, str_of(module)).data;
    Strings files = {0};
    for (size_t i = 0; i < (*module == '.' ? 1 : COUNT_OF(folders)); i++)
        strings_add(arena, &files, format(arena, "%s/%s.py", folders[i], stem),
                    format(arena, "%s/%s/__init__.py", folders[i], stem));
    return files;
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    const char *path = config->programs.count ? config->programs.items[0] : config->function_file;
    if (!path || !path_has_extension(path, ".py"))
        return NULL;
    if (config->programs.count > 1)
        return error_new(arena, ERROR_INPUT, "name the script alone; darn finds what it imports",
                         "a Python program is one file");
    PythonInterpreter interpreter;
    TRY(python_find(arena, config->root, &interpreter));
    PythonState *python = target->state = NEW(arena, PythonState);
    python->kind = config->function_file ? "function" : "program";
    array_push(arena, &python->interpreter, interpreter.path);
    python_use(arena, config->root, interpreter, python);
    array_push(arena, &python->arguments, *path == '-' ? path_join(arena, ".", path) : path);
    if (config->function_file)
        array_push(arena, &python->arguments, config->function_name);
    array_push(arena, &target->editable, path);
    subject_add_imports(arena, target, imported_files);
    target->runner = &runner_python_subject;
    target->title = format(arena, "Python %s", python->kind);
    return NULL;
}

static Error *translate(Arena *arena, const Target *target, Probe *probe) {
    Str input = str_trim(probe->input);
    if (!target->config->function_file ||
        (str_starts_with(input, STR("[")) && str_ends_with(input, STR("]"))))
        return NULL;
    return error_new(arena, ERROR_INPUT, "write the arguments as a JSON array, as in [1, \"a\"]",
                     "the input of case %s is not a list of arguments", probe->name);
}

static Error *build_subject(Arena *arena, const Target *target, Box *box, Build *build) {
    if (build->switched)
        return python_build(arena, target, box, build);
    if (build->files.count)
        return NULL;
    if (!target->config->function_file)
        return python_compile(arena, target, box, build, target->config->programs);
    // A function that cannot even be imported would otherwise look like one that fails every case.
    Command command = python_job(arena, target, box, build, "find", (Strings){0});
    return build_by_command(arena, box, &command, build);
}

static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    const PythonState *python = target->state;
    bool is_function = target->config->function_file != NULL;
    Command command = is_function ? python_job(arena, target, box, build, "plain", (Strings){0})
                                  : python_command(arena, target, box, build);
    if (!is_function)
        array_push(arena, &command.arguments, python->arguments.items[0]);
    TRY(run_command_on(arena, box, &command, run, reports));
    if (is_function)
        exception_take_reported(arena, &array_last(reports).outcome);
    return NULL;
}

const Runner runner_python_subject = {
    .flavours = 1,
    .least_steps = PYTHON_LEAST_STEPS,
    .least_seconds = PYTHON_LEAST_SECONDS,
    .detect = detect,
    .translate = translate,
    .build = build_subject,
    .run_plain = run_plain,
    .worker = python_worker,
};
