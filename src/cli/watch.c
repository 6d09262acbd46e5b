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
} WatchView;

// Prints what was rendered, unless the output is JSON. A closed pipe ends the watch.
static void show(Job *job) {
    if (job->options->json)
        job->page.text.size = 0;
    if (job->page.text.size)
        job_flush(job);
    if (job->console->write_error)
        stop_cancel(job->stop);
}

static void on_progress(void *context, const char *activity, const EngineStats *stats) {
    (void)stats;
    WatchView *view = context;
    if (view->job.console->live)
        console_progress(view->job.console, activity);
}

static void on_selection(void *context, const TestSelection *selection) {
    WatchView *view = context;
    render_selection(&view->job.page, selection);
    show(&view->job);
    view->started = clock_now();
}

static void on_failures(void *context, const Failures *failures) {
    WatchView *view = context;
    array_each (failure, failures)
        if (view->started > 0 && view->shown.count < FAILURES_SHOWN &&
            map_add(view->job.arena, &view->shown, str_of(failure->name)))
            render_failure(&view->job.page, failure);
    show(&view->job);
}

static void on_patches(void *context, const Patches *fixes, const EngineStats *stats) {
    (void)stats;
    WatchView *view = context;
    if (fixes->count == 0 || view->has_shown_fix || view->started <= 0)
        return;
    render_provisional(&view->job.page, &fixes->items[0],
                       &(EngineStats){.seconds = clock_now() - view->started}, true);
    show(&view->job);
    view->has_shown_fix = true;
}

static void on_result(void *context, const FixResult *result) {
    WatchView *view = context;
    if (result->status == FIX_UNCHANGED)
        return;
    if (view->job.options->json)
        job_print_record(&view->job, record_watch_run(result), NULL);
    render_watch_run(&view->job.page, result);
    show(&view->job);
    view->job.status = status_of_fix(result);
}

static void on_vetted(void *context, const Patches *patches) {
    WatchView *view = context;
    render_vetted(&view->job.page, *patches);
    show(&view->job);
}

static void on_end(void *context, const Error *error) {
    WatchView *view = context;
    job_fail(&view->job, error);
    console_clear(view->job.console);
    arena_reset(view->job.arena);
    view->job.page.text = (Buffer){.arena = view->job.arena};
    *view = (WatchView){view->job};
}

const Error *command_watch(Job *job) {
    const CliOptions *options = job->options;
    Flags flags = job_flags_with_files(job);
    EngineRequest request;
    TRY(job_request(job, &flags, &request));
    WatchView view = {*job};
    view.job.status = STATUS_NO;
    view.job.arena = view.job.page.text.arena = arena_new();
    WatchRequest watch = {
        request.config,
        {&flags, options->seed, options->jobs, options->top},
        job->stop,
        {&view, NULL, on_progress, on_patches, on_selection, on_failures, on_result},
        options->json ? NULL : on_vetted,
        on_end};
    const Error *error = engine_watch(job->arena, &watch);
    arena_free(view.job.arena);
    job->status = view.job.status;
    return error;
}
