#include "cli/commands.h"
#include "os/file.h"
#include "project/guess.h"
#include "report/draft.h"

static Error *refuse_to_overwrite(Arena *arena, const char *folder) {
    static const char *const names[] = {"darn.yml", "darn.yaml"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (file_exists(path_join(arena, folder, names[i])))
            return error_new(arena, ERROR_INPUT, "edit it, or move it away first",
                             "%s exists already", names[i]);
    return NULL;
}

static Error *diagnose(Job *job, const Flags *flags, Diagnosis *diagnosis) {
    Request request;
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

int command_init(Job *job) {
    Flags flags = job_flags_with_files(job);
    const char *path = path_join(job->arena, flags.folder, "darn.yml");
    Diagnosis diagnosis = {0};
    const Error *error = refuse_to_overwrite(job->arena, flags.folder);
    if (!error)
        error = detect(job, &flags, &diagnosis);
    if (!error)
        error = file_write(job->arena, path, draft_config(job->arena, &flags, &diagnosis));
    if (error)
        return job_fail(job, error);
    Page page = {{.arena = job->arena}, job->console->message_colour};
    page_line(&page, INK_GREEN, "wrote", "darn.yml");
    console_message(job->console, buffer_str(&page.text));
    // With no flags, this shows what the file alone says.
    Job second = *job;
    second.options = &(Options){.flags.folder = flags.folder, .json = job->options->json};
    return command_doctor(&second);
}
