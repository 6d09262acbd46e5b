#include "engine/watch.h"
#include "base/map.h"
#include "cli/commands.h"
#include "cli/fix.h"
#include "report/live.h"
#include "report/record.h"
#include "report/render.h"

enum { FAILURES_SHOWN = 5 };

typedef struct {
    Job job;   // its arena lasts for one run
    Map shown; // the failures of this run
    bool has_shown_fix;
    double started;
    int status;
} Terminal;

// Nobody is left to read what a closed pipe would get.
static void show(Terminal *terminal, Page *page) {
    if (!terminal->job.options->json && page->text.size)
        console_result(terminal->job.console, buffer_str(&page->text));
    if (terminal->job.console->write_error)
        stop_cancel(terminal->job.stop);
}

static void on_progress(void *context, const char *activity, const Stats *stats) {
    (void)stats;
    Terminal *terminal = context;
    if (terminal->job.console->live)
        console_progress(terminal->job.console, activity);
}

static void on_selection(void *context, const TestSelection *selection) {
    Terminal *terminal = context;
    Page page = job_page(&terminal->job);
    render_selection(&page, selection);
    show(terminal, &page);
    terminal->started = clock_now();
}

static void on_failures(void *context, const Failures *failures) {
    Terminal *terminal = context;
    Page page = job_page(&terminal->job);
    array_each (failure, failures)
        if (terminal->started > 0 && terminal->shown.count < FAILURES_SHOWN &&
            map_add(terminal->job.arena, &terminal->shown, str_of(failure->name)))
            render_failure(&page, failure);
    show(terminal, &page);
}

static void on_patches(void *context, const Patches *fixes, const Stats *stats) {
    (void)stats;
    Terminal *terminal = context;
    if (fixes->count == 0 || terminal->has_shown_fix || terminal->started <= 0)
        return;
    Page page = job_page(&terminal->job);
    render_provisional(&page, &fixes->items[0],
                       &(Stats){.seconds = clock_now() - terminal->started}, true);
    show(terminal, &page);
    terminal->has_shown_fix = true;
}

static void on_result(void *context, const FixResult *result) {
    Terminal *terminal = context;
    if (result->status == FIX_UNCHANGED)
        return;
    if (terminal->job.options->json) {
        Json *record = record_new();
        record_turn(record, result);
        job_print_record(&terminal->job, record, NULL);
    }
    Page page = job_page(&terminal->job);
    render_turn(&page, result);
    show(terminal, &page);
    terminal->status = status_of_fix(result);
}

static void on_description(void *context, const ChangesWhen *when) {
    Terminal *terminal = context;
    Page page = job_page(&terminal->job);
    render_description(&page, when);
    show(terminal, &page);
}

static void on_end(void *context, const Error *error) {
    Terminal *terminal = context;
    int status = error ? job_fail(&terminal->job, error) : terminal->status;
    console_clear(terminal->job.console);
    arena_reset(terminal->job.arena);
    *terminal = (Terminal){terminal->job, .status = status};
}

int command_watch(Job *job) {
    const Options *options = job->options;
    Flags flags = job_flags_with_files(job);
    Request request;
    const Error *error = job_request(job, &flags, &request);
    if (error)
        return job_fail(job, error);
    Terminal terminal = {*job, .status = STATUS_NO};
    terminal.job.arena = arena_new();
    WatchRequest watch = {
        request.config,
        {&flags, options->seed, options->jobs, options->top},
        job->stop,
        {&terminal, NULL, on_progress, on_patches, on_selection, on_failures, on_result},
        options->json ? NULL : on_description,
        on_end};
    error = engine_watch(job->arena, &watch);
    arena_free(terminal.job.arena);
    return error ? job_fail(job, error) : terminal.status;
}
