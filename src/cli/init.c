#include "cli/commands.h"
#include "os/file.h"
#include "project/guess.h"
#include "project/manifests.h"
#include "report/config_template.h"

static Error *diagnose(Job *job, const Flags *flags, Diagnosis *diagnosis) {
    EngineRequest request;
    TRY(job_request(job, flags, &request));
    return engine_detect(job->arena, &request, diagnosis);
}

// A test runner goes before a guess, unless the command line asks for a subject.
static Error *detect(Job *job, Flags *flags, Diagnosis *diagnosis) {
    bool wants_subject = flags->cases || flags->files.count || flags->programs.count ||
                         flags->function || flags->command;
    if (!wants_subject) {
        TRY(diagnose(job, flags, diagnosis));
        if (!diagnosis->problem)
            return NULL;
    }
    const char *root = NULL;
    TRY(path_resolve(job->arena, flags->folder, &root));
    guess_subject(job->arena, root, flags);
    if (!flags->programs.count && !flags->function && !flags->command)
        flags->programs = flags->files;
    return diagnose(job, flags, diagnosis);
}

const Error *command_init(Job *job) {
    Arena *arena = job->arena;
    Flags flags = job_flags_with_files(job);
    const char *existing = manifests_find(arena, flags.folder, config_names);
    if (existing)
        return error_new(arena, ERROR_INPUT, "edit it, or move it away first", "%s exists already",
                         path_name(existing));
    Diagnosis diagnosis = {0};
    TRY(detect(job, &flags, &diagnosis));
    TRY(file_write(arena, path_join(arena, flags.folder, "darn.yml"),
                   config_template(arena, &flags, &diagnosis)));
    job_say(job, INK_GREEN, "wrote", "darn.yml");
    // With no flags, this shows what the file alone says.
    CliOptions bare = {.flags.folder = flags.folder, .json = job->options->json};
    job->options = arena_copy(arena, &bare, sizeof bare);
    return command_doctor(job);
}
