// Starting Python in a box.
#include "os/file.h"
#include "run/python/python.h"

#include <inttypes.h>
#include <string.h>

static const size_t memory_limit = (size_t)2 << 30;

// Python trusts a .pyc when its source has the same size and was changed in the same second, as an
// edit may well be. No run writes one, so only the user's own can be in the way.
static void hide_bytecode(Arena *arena, const Target *target, Box *box, const char *path) {
    const char *name = path_name(path);
    Str stem = {name, strlen(name) - strlen(path_extension(name)) + 1};
    const char *cache = format(arena, "%.*s__pycache__", (int)(name - path), path);
    Strings names = folder_names(arena, path_join(arena, target->config->root, cache));
    array_each (cached, &names)
        if (str_starts_with(str_of(*cached), stem) &&
            box_delete(box, arena, path_join(arena, cache, *cached)))
            return; // the box is out of order, which its next run reports
}

void python_hide_bytecode(Arena *arena, const Target *target, Box *box, const Build *build) {
    array_each (file, &build->files)
        hide_bytecode(arena, target, box, file->path);
}

// The user's PYTHONPATH, which in a copy must not lead back to the project.
static const char *search_path(Arena *arena, const Target *target, Box *box, const Build *build) {
    const PythonState *python = target->state;
    const char *given = getenv("PYTHONPATH") ? getenv("PYTHONPATH") : "";
    array_each (setting, &python->environment)
        if (str_starts_with(str_of(*setting), STR("PYTHONPATH=")))
            given = strchr(*setting, '=') + 1;
    Buffer path = {.arena = arena};
    array_each (folder, &python->import_folders)
        buffer_format(&path, "%s%s/%s", path.size ? ":" : "", box_tree(box), *folder);
    Str rest = str_of(given);
    for (Str part; str_next(&rest, ':', &part);) {
        const char *folder = str_terminated(arena, part);
        const char *inside = path_beneath(target->config->root, folder);
        buffer_format(&path, "%s%s", path.size ? ":" : "",
                      path_join(arena, box_tree(box), inside ? inside : folder));
    }
    if (build->switched)
        buffer_format(&path, "%s%s/python", path.size ? ":" : "", target->runtime);
    return path.size ? format(arena, "PYTHONPATH=%s", buffer_str(&path).data) : "PYTHONPATH";
}

// Tests start the programs of a virtual environment by name, as they can once it is activated.
static void activate(Arena *arena, const char *interpreter, Strings *environment) {
    const char *programs = path_folder(arena, interpreter);
    const char *prefix = path_folder(arena, programs);
    const char *path = getenv("PATH");
    if (!path || !file_exists(path_join(arena, prefix, "pyvenv.cfg")))
        return;
    array_push(arena, environment, format(arena, "VIRTUAL_ENV=%s", prefix));
    array_push(arena, environment, format(arena, "PATH=%s:%s", programs, path));
}

Command python_command(Arena *arena, const Target *target, Box *box, const Build *build) {
    const PythonState *python = target->state;
    Command command = {.memory_limit = memory_limit};
    strings_append(arena, &command.arguments, python->interpreter);
    activate(arena, python->interpreter.items[0], &command.environment);
    const char *hash_seed = getenv("PYTHONHASHSEED");
    if (!hash_seed || *hash_seed < '0' || *hash_seed > '9')
        array_push(arena, &command.environment, "PYTHONHASHSEED=0");
    strings_append(arena, &command.environment, python->environment);
    strings_add(arena, &command.environment, search_path(arena, target, box, build),
                "PYTHONDONTWRITEBYTECODE=1", "PYTHONPYCACHEPREFIX", "PYTHONSAFEPATH",
                format(arena, "HYPOTHESIS_STORAGE_DIRECTORY=%s/hypothesis", box_shelf(box)));
    python_hide_bytecode(arena, target, box, build);
    return command;
}

Command python_job(Arena *arena, const Target *target, Box *box, const Build *build,
                   const char *job, Strings options) {
    const PythonState *python = target->state;
    Command command = python_command(arena, target, box, build);
    strings_add(arena, &command.arguments, path_join(arena, target->runtime, "python/darn_main.py"),
                job, python->kind, format(arena, "root=%s", target->config->root),
                format(arena, "seed=%" PRIu64, target->seed),
                format(arena, "folder=%s", python->folder ? python->folder : "."),
                format(arena, "lane=%s", path_name(path_folder(arena, box_shelf(box)))));
    array_each (pattern, &target->config->test_patterns)
        array_push(arena, &command.arguments, format(arena, "pattern=%s", *pattern));
    Strings shelves = box_shelves(box, arena);
    array_each (shelf, &shelves)
        array_push(arena, &command.arguments, format(arena, "cache=%s/cache/python", *shelf));
    strings_append(arena, &command.arguments, options);
    array_push(arena, &command.arguments, "--");
    strings_append(arena, &command.arguments, python->arguments);
    return command;
}

static const char *product_path(Arena *arena, Box *box, const Build *build) {
    return path_join(arena, box_shelf(box), build->switched ? "switched" : "plain");
}

Error *python_compile(Arena *arena, const Target *target, Box *box, Build *build, Strings paths) {
    build->product = product_path(arena, box, build);
    Command command = python_command(arena, target, box, &(Build){0});
    // -S halves the time to start.
    strings_add(arena, &command.arguments, "-S",
                path_join(arena, target->runtime, "python/darn_build.py"), build->product);
    strings_append(arena, &command.arguments, paths);
    return build_by_command(arena, box, &command, build);
}

Error *python_build(Arena *arena, const Target *target, Box *box, Build *build) {
    if (!build->switched)
        return NULL;
    // A file that this interpreter cannot compile at all is no concern while nothing imports it.
    // One with no alternative has nothing to be blamed, and is compiled once something imports it.
    Strings paths = {0};
    array_each (file, &build->files)
        if (str_contains(file->bytes, STR("#" BLAME_PREFIX)))
            array_push(arena, &paths, file->path);
    if (paths.count == 0) {
        build->product = product_path(arena, box, build);
        build->succeeded = true;
        return NULL;
    }
    TRY(python_compile(arena, target, box, build, paths));
    build->succeeded |=
        str_contains(build->log, STR("Error")) && !str_contains(build->log, STR(BLAME_PREFIX));
    return NULL;
}

Str python_list_probes(Arena *arena, Probes probes) {
    Buffer list = {.arena = arena};
    array_each (probe, &probes) {
        buffer_add(&list, probe->input);
        buffer_add_byte(&list, '\0');
    }
    return buffer_str(&list);
}

Command python_worker(Arena *arena, const Target *target, Box *box, const Build *build) {
    // With no such file, the worker loads every test.
    const char *expected = path_join(arena, box_shelf(box), "expected");
    if (target->expected.count == 0 ||
        file_write(arena, expected, python_list_probes(arena, target->expected)))
        file_remove(expected);
    Strings options =
        STRINGS(format(arena, "product=%s", build->product), format(arena, "expected=%s", expected),
                format(arena, "switch=%s/switch", box_shelf(box)));
    return python_job(arena, target, box, build, "serve", options);
}
