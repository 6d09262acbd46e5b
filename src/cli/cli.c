#include "cli/cli.h"

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/reports.h"
#include "project/workspace.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static int (*const commands[COMMAND_NONE])(Job *) = {
    [COMMAND_FIX] = command_fix,           [COMMAND_CHECK] = command_check,
    [COMMAND_INPUTS] = command_inputs,     [COMMAND_LOCATE] = command_locate,
    [COMMAND_BATCH] = command_batch,       [COMMAND_MERGE] = command_merge,
    [COMMAND_INIT] = command_init,         [COMMAND_GENERATE] = command_generate,
    [COMMAND_AFFECTED] = command_affected, [COMMAND_WATCH] = command_watch,
    [COMMAND_LSP] = command_lsp,           [COMMAND_REPLAY] = command_replay,
    [COMMAND_DOCTOR] = command_doctor,     [COMMAND_RELATIONS] = command_relations,
    [COMMAND_EXPLAIN] = command_explain,
};

static int dispatch(Job *job) {
    const Options *options = job->options;
    if (options->help || options->version) {
        Page page = job_page(job);
        if (options->help)
            help_write(&page, options->command);
        else
            page_add(&page, INK_PLAIN, "darn %s\n", DARN_VERSION);
        console_result(job->console, buffer_str(&page.text));
        return STATUS_YES;
    }
    // It speaks of the machine, and so holds for every project that this darn opens.
    if (options->unconfined)
        setenv(UNCONFINED_VARIABLE, "1", 1);
    job->console->in_workflow = options->github;
    const Error *error = reports_check(job);
    error = error ? error : job_open(job);
    if (error)
        return job_fail(job, error);
    int status = commands[options->command](job);
    error = reports_write(job);
    status = error ? job_complain(job, error) : status;
    if (stop_signal(job->stop))
        status = STATUS_SIGNAL + stop_signal(job->stop);
    job_close(job);
    return status;
}

// A result that was lost must not look like success. A reader that has left needs no message.
static int check_written(Job *job, int status) {
    int cause = job->console->write_error;
    if (cause == 0 || status > STATUS_SIGNAL)
        return status;
    if (cause == EPIPE)
        return STATUS_SIGNAL + SIGPIPE;
    return job_complain(job, error_new(job->arena, ERROR_INPUT, "send stdout somewhere else",
                                       "cannot write the result: %s", strerror(cause)));
}

int cli_run(Strings words) {
    Options options;
    Console console = console_open();
    Job job = {
        .arena = arena_new(), .options = &options, .started = clock_now(), .console = &console};
    const Error *error = options_parse(job.arena, words, &options);
    int status = check_written(&job, error ? job_fail(&job, error) : dispatch(&job));
    arena_free(job.arena);
    return status;
}
