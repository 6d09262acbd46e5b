#include "cli/batch_path.h"

#include "cli/fix.h"
#include "os/file.h"
#include "report/record.h"

enum { SEARCH_SECONDS = 10 };

static Error *flags_for_folder(Arena *arena, const char *folder, Flags *flags) {
    if (flags->config)
        return error_new(arena, ERROR_INPUT, "put a darn.yml in each folder, or use flags",
                         "--config cannot apply to the project folder %s", folder);
    // What the working folder has is shared; otherwise each project has its own.
    const char **paths[] = {&flags->cases, &flags->reference, &flags->grammar};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *shared = *paths[i] ? path_join(arena, flags->folder, *paths[i]) : NULL;
        if (shared && file_exists(shared))
            TRY(path_resolve(arena, shared, paths[i]));
    }
    flags->folder = folder;
    return NULL;
}

static Error *flags_for_path(Arena *arena, const char *path, Flags *flags) {
    const char *whole = path_join(arena, flags->folder, path);
    if (!*path || !file_exists(whole))
        return error_new(arena, ERROR_INPUT, "name a program file or a project folder",
                         "%s does not exist", path);
    if (file_is_folder(whole))
        return flags_for_folder(arena, whole, flags);
    // Files given with --program are built with every PATH, and are not edited.
    Strings shared = flags->programs;
    flags->programs = (Strings){0};
    array_push(arena, &flags->programs, path);
    array_each (program, &shared)
        array_push(arena, &flags->programs, *program);
    array_push(arena, &flags->files, path);
    return NULL;
}

static Str line_of(Arena *arena, const char *path, const FixOutcome *outcome) {
    Json *record = record_new();
    json_put(record, "path", json_text(path));
    if (outcome->searched)
        record_fix(record, &outcome->result, outcome->applied);
    else
        json_put(record, "status", json_text("error"));
    record_error(record, outcome->error);
    return json_finish(arena, record);
}

int batch_path_run(Arena *arena, const Options *options, const char *path, Str *line) {
    Job job = {.arena = arena, .options = options, .started = clock_now()};
    Flags flags = options->flags;
    FixOutcome outcome = {.error = job_open(&job)};
    if (!outcome.error)
        outcome.error = flags_for_path(arena, path, &flags);
    if (!outcome.error)
        outcome = fix_run(&job, &flags, SEARCH_SECONDS);
    *line = line_of(arena, path, &outcome);
    job_close(&job);
    return fix_status(&outcome);
}

Str batch_path_error(Arena *arena, const char *path, const Error *error) {
    return line_of(arena, path, &(FixOutcome){.error = error});
}
