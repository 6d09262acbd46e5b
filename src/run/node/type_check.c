// A patch to TypeScript must add no error under the project's own compiler. Most runners strip the
// types without checking them, so passing the tests does not show that.
//
// Up to version 6, the compiler is a library, with which runtime/node/type_errors.cjs checks only
// what the edit can affect. Later ones are native programs, which check the project incrementally.
#include "run/node/type_check.h"

#include "base/map.h"
#include "os/file.h"
#include "run/node/manifest.h"
#include "run/node/shell.h"

enum { OUTPUT_LIMIT = 16 << 20, FIRST_NATIVE_VERSION = 7, MOST_ATTEMPTS = 3 };
static const double compiler_seconds = 300;

typedef struct {
    Arena *arena;
    const Target *target;
    Box *box;
    const char *tsconfig, *compiler; // the user's paths
} Check;

// A tsconfig.json may hold no files itself, and only refer to others.
static void add_tsconfigs(Arena *arena, const char *tsconfig, Map *known, Strings *tsconfigs) {
    if (!tsconfig || !map_add(arena, known, str_of(tsconfig)))
        return;
    array_push(arena, tsconfigs, tsconfig);
    ManifestMembers references = manifest_members(arena, tsconfig, "references");
    array_each (reference, &references) {
        const char *path = path_join(arena, path_folder(arena, tsconfig), reference->text);
        if (!file_is_folder(path) && !path_resolve(arena, path, &path))
            add_tsconfigs(arena, path, known, tsconfigs);
    }
}

static const char *shelf_path(const Check *check, const char *kind) {
    return format(check->arena, "%s/tsc-%016llx.%s", box_shelf(check->box),
                  (unsigned long long)str_hash(str_of(check->tsconfig), 0), kind);
}

// Most faults of its configuration make tsc stop before it looks at types. An error in a source
// file shows that it has got past them.
static Error *record_failure(const Check *check, const Finished *finished) {
    if (finished_succeeded(finished))
        return NULL;
    Str cause = STR("");
    Str rest = finished->output;
    for (Str line; str_next(&rest, '\n', &line);) {
        if (str_contains(line, STR("): error TS")) && !str_contains(line, STR(".json(")))
            return NULL;
        if (!cause.size && str_contains(line, STR("error TS")))
            cause = str_trim(line);
    }
    Arena *arena = check->arena;
    const char *note = format(arena, "tsc fails on %s, so patches may add type errors%s%.*s",
                              path_name(check->tsconfig), cause.size ? ": " : ".", STR_ARG(cause));
    return shelf_note_unchecked(arena, check->box, note);
}

static const char *in_box(const Check *check, const char *path) {
    return npm_path_in_box(check->arena, check->target, check->box, path);
}

// A check that was killed has found no error, and must not pass for one that ended.
static Error *run_check(const Check *check, const Command *command, Str *messages) {
    Finished finished = {0};
    Error *error = NULL;
    bool was_killed = true;
    for (size_t attempts = 0; was_killed && attempts < MOST_ATTEMPTS; attempts++) {
        if (box_is_lost(check->box))
            TRY(box_reset(check->box, check->arena));
        error = box_run(check->box, check->arena, command, STR(""),
                        (RunLimits){compiler_seconds, OUTPUT_LIMIT}, &finished);
        was_killed = box_take_disturbance(check->box) >= DISTURBANCE_KILL;
    }
    TRY(error);
    *messages = finished.output;
    return record_failure(check, &finished);
}

static Error *compile(const Check *check, Str *messages) {
    Command command = {
        STRINGS("node", path_join(check->arena, in_box(check, check->compiler), "bin/tsc"),
                "--noEmit", "--pretty", "false", "--project", in_box(check, check->tsconfig),
                "--incremental", "--tsBuildInfoFile", shelf_path(check, "tsbuildinfo"))};
    return run_check(check, &command, messages);
}

// What the unedited project gives. It is asked for only when there are errors, and only once.
static Error *compile_unedited(const Check *check, const Build *build, Str *messages) {
    Arena *arena = check->arena;
    if (!file_read(arena, shelf_path(check, "unedited"), OUTPUT_LIMIT, messages))
        return NULL;
    TRY(box_restore(check->box, arena));
    Error *error = compile(check, messages);
    TRY(build_put_files(arena, check->box, build));
    return error ? error : file_write(arena, shelf_path(check, "unedited"), *messages);
}

static Error *check_project(const Check *check, const Build *build, Str *before, Str *after) {
    TRY(compile(check, after));
    return str_contains(*after, STR("error TS")) ? compile_unedited(check, build, before) : NULL;
}

static Error *check_affected(const Check *check, const Build *build, Str *before, Str *after) {
    Arena *arena = check->arena;
    const char *root = check->target->config->root;
    Command command = {0};
    strings_add(arena, &command.arguments, "node",
                path_join(arena, check->target->runtime, "node/type_errors.cjs"),
                in_box(check, check->compiler), in_box(check, check->tsconfig));
    array_each (file, &build->files) {
        const char *name = format(arena, "tsc-unedited-%zu", command.arguments.count);
        TRY(shelf_write(arena, check->box, name, file_text(arena, root, file->path)));
        strings_add(arena, &command.arguments, in_box(check, path_join(arena, root, file->path)),
                    path_join(arena, box_shelf(check->box), name));
    }
    TRY(run_check(check, &command, after));
    size_t end = MIN(str_find(*after, STR("\n\f\n")), after->size);
    *before = str_from(*after, end);
    *after = str_head(*after, end);
    return NULL;
}

// Moves to the next line like "a.ts(3,5): error TS2322: ...". Its identity leaves out the position,
// which an edit moves.
static bool next_error(Arena *arena, Str *rest, Str *line, Str *identity) {
    while (str_next(rest, '\n', line)) {
        size_t at = str_find(*line, STR("error TS"));
        if (at == STR_NOT_FOUND)
            continue;
        size_t file_size = MIN(at, str_find(*line, STR("(")));
        *identity = str_of(
            format(arena, "%.*s %.*s", (int)file_size, line->data, STR_ARG(str_from(*line, at))));
        return true;
    }
    return false;
}

static const char *first_new_error(Arena *arena, Str before, Str after) {
    Map counts = {0};
    Str line;
    Str identity;
    while (next_error(arena, &before, &line, &identity)) {
        size_t *count = map_get(&counts, identity);
        if (!count)
            map_put(arena, &counts, identity, count = NEW(arena, size_t));
        ++*count;
    }
    while (next_error(arena, &after, &line, &identity)) {
        size_t *count = map_get(&counts, identity);
        if (!count || (*count)-- == 0)
            return format(arena, "it adds a type error: %.*s", STR_ARG(str_trim(line)));
    }
    return NULL;
}

Error *type_check_patch(Arena *arena, const Target *target, Box *box, const Build *build,
                        const char **objection) {
    Map known = {0};
    Strings tsconfigs = {0};
    array_each (file, &build->files) {
        const char *path = path_join(arena, target->config->root, file->path);
        if (path_has_extension(path, ".ts .cts .mts .tsx"))
            add_tsconfigs(arena, path_find_above(arena, path_folder(arena, path), "tsconfig.json"),
                          &known, &tsconfigs);
    }
    array_each (tsconfig, &tsconfigs) {
        Check check = {arena, target, box, *tsconfig,
                       package_find(arena, path_folder(arena, *tsconfig), "typescript")};
        Str before = {0};
        Str after = {0};
        if (!check.compiler)
            continue;
        TRY(package_major_version(arena, check.compiler) < FIRST_NATIVE_VERSION
                ? check_affected(&check, build, &before, &after)
                : check_project(&check, build, &before, &after));
        const char *added = first_new_error(arena, before, after);
        if (added) {
            *objection = added;
            break;
        }
    }
    return NULL;
}
