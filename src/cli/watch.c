#include "engine/watch.h"
#include "base/map.h"
#include "cli/commands.h"
#include "cli/fix.h"
#include "report/record.h"
#include "report/render.h"

enum { FAILURES_SHOWN = 5 };

typedef struct {
    Job job;   // its arena lasts for one run
    Map shown; // the failures of this run
    bool has_shown_fix;
    double started;
} Terminal;

// Prints what was rendered, unless the output is JSON. A closed pipe ends the watch.
static void show(Job *job) {
    if (job->options->json)
        job->page.text.size = 0;
    if (job->page.text.size)
        job_flush(job);
    if (job->console->write_error)
        stop_cancel(job->stop);
}

static void on_progress(void *context, const char *activity, const Stats *stats) {
    (void)stats;
    Terminal *terminal = context;
    if (terminal->job.console->live)
        console_progress(terminal->job.console, activity);
}

static void on_selection(void *context, const TestSelection *selection) {
    Terminal *terminal = context;
    render_selection(&terminal->job.page, selection);
    show(&terminal->job);
    terminal->started = clock_now();
}

static void on_failures(void *context, const Failures *failures) {
    Terminal *terminal = context;
    array_each (failure, failures)
        if (terminal->started > 0 && terminal->shown.count < FAILURES_SHOWN &&
            map_add(terminal->job.arena, &terminal->shown, str_of(failure->name)))
            render_failure(&terminal->job.page, failure);
    show(&terminal->job);
}

static void on_patches(void *context, const Patches *fixes, const Stats *stats) {
    (void)stats;
    Terminal *terminal = context;
    if (fixes->count == 0 || terminal->has_shown_fix || terminal->started <= 0)
        return;
    render_provisional(&terminal->job.page, &fixes->items[0],
                       &(Stats){.seconds = clock_now() - terminal->started}, true);
    show(&terminal->job);
    terminal->has_shown_fix = true;
}

static void on_result(void *context, const FixResult *result) {
    Terminal *terminal = context;
    if (result->status == FIX_UNCHANGED)
        return;
    if (terminal->job.options->json)
        job_print_record(&terminal->job, record_turn(result), NULL);
    render_turn(&terminal->job.page, result);
    show(&terminal->job);
    terminal->job.status = status_of_fix(result);
}

static void on_description(void *context, const ChangesWhen *when) {
    Terminal *terminal = context;
    render_description(&terminal->job.page, when);
    show(&terminal->job);
}

static void on_end(void *context, const Error *error) {
    Terminal *terminal = context;
    job_fail(&terminal->job, error);
    console_clear(terminal->job.console);
    arena_reset(terminal->job.arena);
    terminal->job.page.text = (Buffer){.arena = terminal->job.arena};
    *terminal = (Terminal){terminal->job};
}

const Error *command_watch(Job *job) {
    const Options *options = job->options;
    Flags flags = job_flags_with_files(job);
    Request request;
    TRY(job_request(job, &flags, &request));
    Terminal terminal = {*job};
    terminal.job.status = STATUS_NO;
    terminal.job.arena = terminal.job.page.text.arena = arena_new();
    WatchRequest watch = {
        request.config,
        {&flags, options->seed, options->jobs, options->top},
        job->stop,
        {&terminal, NULL, on_progress, on_patches, on_selection, on_failures, on_result},
        options->json ? NULL : on_description,
        on_end};
    const Error *error = engine_watch(job->arena, &watch);
    arena_free(terminal.job.arena);
    job->status = terminal.job.status;
    return error;
}
