// A JavaScript or TypeScript script that reads stdin, or one function of such a file.
#include "os/file.h"
#include "run/exception.h"
#include "run/node/imports.h"
#include "run/subject_imports.h"

#include <ctype.h>
#include <string.h>

static const size_t memory_limit = (size_t)2 << 30;
static const char scripts[] = ".js .cjs .mjs";
static const char sources[] = ".js .cjs .mjs .ts .cts .mts .tsx";

static const char *entry_of(const Config *config) {
    return config->function_file    ? config->function_file
           : config->programs.count ? config->programs.items[0]
                                    : NULL;
}

static Strings imported_files(Arena *arena, const Target *target, const char *importer,
                              const char *module) {
    (void)target;
    const char *file =
        *module == '.'
            ? imports_find_file(arena, path_join(arena, path_folder(arena, importer), module))
            : NULL;
    Strings files = {0};
    if (file && path_has_extension(file, sources))
        array_push(arena, &files, file);
    return files;
}

// The name is put into code, so it must be nothing but names with dots between.
static bool is_dotted_name(const char *name) {
    bool starts = true;
    for (; *name; name++) {
        unsigned char byte = (unsigned char)*name;
        bool is_letter = isalpha(byte) || byte == '_' || byte == '$' || byte > 0x7f;
        if (!is_letter && (starts || !(isdigit(byte) || byte == '.')))
            return false;
        starts = byte == '.';
    }
    return !starts;
}

static Error *detect(Arena *arena, Target *target) {
    const Config *config = target->config;
    const char *entry = entry_of(config);
    if (!entry || !path_has_extension(entry, sources))
        return NULL;
    if (config->function_file && !is_dotted_name(config->function_name))
        return error_new(arena, ERROR_INPUT,
                         "write it as in stats.js:median or stats.js:Stats.median",
                         "`%s` is not the name of a function", config->function_name);
    if (!path_find_program(arena, "node"))
        return error_new(arena, ERROR_PROJECT, "install Node.js 18 or later, and put it on PATH",
                         "`node` was not found, and %s needs it", entry);
    array_push(arena, &target->editable, entry);
    for (size_t i = 1; i < config->programs.count; i++)
        array_push(arena, &target->editable, config->programs.items[i]);
    subject_add_imports(arena, target, imported_files);
    target->runner = &runner_node_subject;
    target->title =
        format(arena, "%s %s", path_has_extension(entry, scripts) ? "JavaScript" : "TypeScript",
               config->function_file ? "function" : "program");
    return NULL;
}

static Command node_command(Arena *arena) {
    Command command = {.memory_limit = memory_limit};
    strings_add(arena, &command.arguments, "node", "--max-old-space-size=1024");
    array_push(arena, &command.environment, "FORCE_COLOR");
    return command;
}

static Command driver_command(Arena *arena, const Target *target, Box *box, const char *mode) {
    Command command = node_command(arena);
    if (strcmp(mode, "serve") == 0) {
        // Switched functions have larger frames, and must recurse as deeply as plain ones.
        array_push(arena, &command.arguments, "--stack-size=3000");
        // Each trial's ES modules would join that cache, never match, and slow every later look-up.
        array_push(arena, &command.arguments, "--no-compilation-cache");
    }
    strings_add(arena, &command.arguments, "--experimental-vm-modules", "--no-warnings",
                path_join(arena, target->runtime, "node/subject.cjs"), mode, box_shelf(box));
    return command;
}

static void add_subject(Arena *arena, const Config *config, Command *command) {
    array_push(arena, &command->arguments, format(arena, "./%s", entry_of(config)));
    if (config->function_file)
        array_push(arena, &command->arguments, config->function_name);
}

static Error *check_syntax(Arena *arena, const Target *target, Box *box, Build *build) {
    Command command = driver_command(arena, target, box, "check");
    array_push(arena, &command.arguments, entry_of(target->config));
    array_each (path, &target->editable)
        if (strcmp(*path, entry_of(target->config)) != 0)
            array_push(arena, &command.arguments, *path);
    TRY(build_by_command(arena, box, &command, build));
    static const char no_compiler[] = "NO_TYPESCRIPT\nError: "; // the reason follows
    size_t at = str_find(build->log, str_of(no_compiler));
    if (at == STR_NOT_FOUND)
        return NULL;
    Str reason = str_before(str_from(build->log, at + strlen(no_compiler)), "\n");
    return error_new(arena, ERROR_PROJECT, "run `npm install --save-dev typescript`",
                     "%s needs a TypeScript compiler, and the project has none: %.*s",
                     entry_of(target->config), STR_ARG(reason));
}

static Error *run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                        const PlainRun *run, Reports *reports) {
    const Config *config = target->config;
    bool needs_driver = config->function_file || !path_has_extension(entry_of(config), scripts);
    Command command =
        needs_driver ? driver_command(arena, target, box, "run") : node_command(arena);
    add_subject(arena, config, &command);
    TRY(run_command_on(arena, box, &command, run, reports));
    Outcome *outcome = &array_last(reports).outcome;
    if (config->function_file)
        exception_take_reported(arena, outcome);
    if (build->files.count || outcome->ending != ENDING_EXIT || outcome->code == 0)
        return NULL;
    if (str_contains(outcome->errors, STR("MODULE_NOT_FOUND")))
        return error_new(
            arena, ERROR_PROJECT, "install the project's dependencies, as with `npm install`",
            "%s cannot load a module:\n%.*s", entry_of(config), STR_ARG(str_trim(outcome->errors)));
    if (config->function_file && outcome->code == EXCEPTION_CANNOT_CALL)
        return error_new(arena, ERROR_PROJECT,
                         "name a function of the file's top level or its exports, and give each "
                         "case an input such as [1, \"two\"]",
                         "cannot call %s:%s on %s: %.*s", config->function_file,
                         config->function_name, run->probes.items[0].name,
                         STR_ARG(str_trim(outcome->output)));
    return NULL;
}

static Command worker(Arena *arena, const Target *target, Box *box, const Build *build) {
    (void)build;
    Command command = driver_command(arena, target, box, "serve");
    add_subject(arena, target->config, &command);
    return command;
}

const Runner runner_node_subject = {
    .flavours = 1,
    .least_steps = 10000,
    .least_seconds = 0.5,
    .detect = detect,
    .build = check_syntax,
    .run_plain = run_plain,
    .worker = worker,
};
