// Each PATH is repaired in a child process, which sends back its row. A row goes to the results
// file at once, or else is held until those before it are out, so memory does not grow with them.
#include "cli/batch/output.h"
#include "cli/batch/path.h"
#include "cli/commands.h"
#include "os/child.h"
#include "os/file.h"
#include "os/thread.h"

#include <math.h>

static const double POLL_SECONDS = 0.1;
// How long a child may outlast its budget, or the request to end, before it is killed.
static const double GRACE_SECONDS = 5;

// A PATH from its start until its row is stored or out.
typedef struct {
    Arena *arena;
    size_t index;
    ChildProcess *child; // while it runs
    double kill_at;
    bool overdue;
    Str line; // empty until it has ended
} PathRun;

typedef struct {
    Job *job;
    BatchPlan plan; // as the next child gets it
    BatchOutput out;
    LineFile results;

    Indexes numbers; // of the shard's PATHs; `locations` and `runs` have the same indexes
    ResultsLocation *locations;
    PathRun **runs;
    size_t next, delivered;
    size_t kept, launched, ended; // rows of an earlier run, and children

    size_t cores, lanes;
    PathRun **running; // `running_count` of `lanes`
    size_t running_count;
    bool ending;
    Error *error; // the first, in reading or writing rows
} Batch;

static void note_error(Batch *batch, const Error *error) {
    batch->error = batch->error ? batch->error : error_copy(batch->job->arena, error);
}

static void free_run(Batch *batch, size_t index) {
    if (batch->runs[index])
        arena_free(batch->runs[index]->arena);
    batch->runs[index] = NULL;
}

static void store(Batch *batch, PathRun *run, Str line) {
    size_t index = run->index;
    run->line = line;
    batch->ended++;
    if (batch->results.path && !batch->error)
        note_error(batch,
                   results_append(run->arena, &batch->results, line, &batch->locations[index]));
    if (batch->locations[index].file)
        free_run(batch, index);
}

static void store_error(Batch *batch, PathRun *run, const Error *error) {
    store(batch, run,
          batch_path_error(run->arena, &batch->plan, batch->numbers.items[run->index], error,
                           !batch->ending));
}

static int run_in_child(Arena *arena, void *context, Str *line) {
    const Batch *batch = context;
    *line = batch_path_run(arena, &batch->plan, batch->numbers.items[batch->next]);
    return EXIT_SUCCESS;
}

static void start_next(Batch *batch) {
    Arena *arena = arena_new();
    PathRun *run = batch->runs[batch->next] = NEW(arena, PathRun);
    double budget = batch->plan.options.budget;
    *run = (PathRun){arena, batch->next,
                     .kill_at = budget > 0 ? clock_now() + budget + GRACE_SECONDS : INFINITY};
    batch->plan.options.jobs =
        batch->cores / batch->lanes + (batch->launched++ < batch->cores % batch->lanes);
    const Error *error = child_open(arena, run_in_child, batch, &run->child);
    if (error)
        store_error(batch, run, error);
    else
        batch->running[batch->running_count++] = run;
}

static void fill_lanes(Batch *batch) {
    for (; batch->next < batch->numbers.count; batch->next++) {
        if (batch->ending || batch->locations[batch->next].file)
            continue;
        if (batch->running_count == batch->lanes)
            break;
        start_next(batch);
    }
}

static Error *why_no_line(const Batch *batch, const PathRun *run, ChildState state) {
    if (batch->ending)
        return error_new(run->arena, ERROR_STOPPED, "run it again", "darn was interrupted");
    if (run->overdue)
        return error_new(run->arena, ERROR_STOPPED, "run it again with a larger --budget",
                         "darn did not end within its budget, and was killed");
    return error_new(run->arena, ERROR_PROJECT,
                     "run `darn fix` on it alone; if that crashes too, report it as a bug in darn",
                     "darn %s %d while it worked on this PATH",
                     state.signal ? "was killed by signal" : "ended with status",
                     state.signal ? state.signal : state.status);
}

// True when the run has ended; it may then have been freed.
static bool collect(Batch *batch, PathRun *run) {
    ChildState state = child_state(run->child);
    if (!state.ended) {
        run->overdue = clock_now() > run->kill_at;
        if (run->overdue)
            child_kill(run->child);
        return false;
    }
    child_close(run->child);
    run->child = NULL;
    if (str_ends_with(state.output, STR("\n")))
        store(batch, run, state.output);
    else
        store_error(batch, run, why_no_line(batch, run, state));
    return true;
}

static void end_if_asked(Batch *batch) {
    Job *job = batch->job;
    if (batch->ending || !(stop_is_due(job->stop) || job->console->write_error || batch->error))
        return;
    batch->ending = true;
    for (size_t i = 0; i < batch->running_count; i++) {
        PathRun *run = batch->running[i];
        child_ask_to_end(run->child);
        run->kill_at = MIN(run->kill_at, clock_now() + GRACE_SECONDS);
    }
}

static void wait_for_children(Batch *batch, ChildProcess **children) {
    size_t count = batch->running_count;
    for (size_t i = 0; i < count; i++)
        children[i] = batch->running[i]->child;
    if (count)
        child_wait_any(children, count, POLL_SECONDS);
    end_if_asked(batch);
    batch->running_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!collect(batch, batch->running[i]))
            batch->running[batch->running_count++] = batch->running[i];
}

// A row of an earlier run may have had another place, among other PATHs.
static Error *row_at(void *context, Arena *arena, size_t index, Json **row) {
    const Batch *batch = context;
    if (batch->runs[index])
        json_parse(str_trim(batch->runs[index]->line), row);
    else if (batch->locations[index].file)
        TRY(results_read(arena, batch->locations[index], row));
    BatchTag tag;
    if (batch_tag_get(*row, &tag)) {
        tag.number = batch->numbers.items[index];
        tag.paths = batch->plan.tag.paths;
        tag.shards = batch->plan.tag.shards;
        tag.list = batch->plan.tag.list;
        batch_tag_put(*row, &tag);
    }
    return NULL;
}

static void deliver(Batch *batch) {
    for (; batch->delivered < batch->next; batch->delivered++) {
        const PathRun *run = batch->runs[batch->delivered];
        if (run && run->child)
            break;
        Arena *scratch = arena_new();
        Json *row = NULL;
        note_error(batch, row_at(batch, scratch, batch->delivered, &row));
        if (row)
            note_error(batch, batch_output_add(&batch->out, row));
        arena_free(scratch);
        free_run(batch, batch->delivered);
    }
}

static void show_progress(const Batch *batch) {
    enum { ENOUGH_TO_FORECAST = 5, MINUTE = 60 };
    Console *console = batch->job->console;
    if (!console_wants_progress(console))
        return;
    Buffer line = {.arena = arena_new()};
    double seconds = clock_now() - batch->job->started;
    size_t done = batch->kept + batch->ended;
    buffer_format(&line, "%5.1f s %zu of %zu done, %zu fixed or passing", seconds, done,
                  batch->numbers.count, totals_good(&batch->out.totals));
    if (batch->ended >= ENOUGH_TO_FORECAST) {
        double left = seconds / (double)batch->ended * (double)(batch->numbers.count - done);
        bool is_long = left > 2 * MINUTE;
        buffer_format(&line, ", about %.0f %s left", ceil(is_long ? left / MINUTE : left),
                      is_long ? "min" : "s");
    }
    console_progress(console, buffer_str(&line).data);
    arena_free(line.arena);
}

static void run_all(Batch *batch) {
    const CliOptions *options = batch->job->options;
    batch->cores = options->jobs ? options->jobs : thread_core_count();
    batch->lanes = MIN(batch->cores, batch->numbers.count - batch->kept);
    batch->running = NEW_ARRAY(batch->job->arena, PathRun *, batch->lanes);
    ChildProcess **children = NEW_ARRAY(batch->job->arena, ChildProcess *, batch->lanes);
    while (batch->delivered < batch->numbers.count) {
        end_if_asked(batch);
        fill_lanes(batch);
        wait_for_children(batch, children);
        deliver(batch);
        show_progress(batch);
    }
    if (batch->results.path && !batch->ending && !batch->error)
        note_error(batch, results_rewrite(batch->job->arena, &batch->results, batch->numbers.count,
                                          row_at, batch));
}

static Error *resume(Batch *batch) {
    Job *job = batch->job;
    TRY(resume_find(job->arena, &batch->plan, &batch->results, batch->numbers, batch->locations));
    for (size_t i = 0; i < batch->numbers.count; i++)
        batch->kept += batch->locations[i].file != NULL;
    Page page = {{.arena = job->arena}, job->console->message_colour};
    if (batch->kept)
        page_line(&page, INK_BOLD, "kept", "%s from %s; %zu to do",
                  page_count(&page, batch->kept, "result"), page_name(&page, batch->results.path),
                  batch->numbers.count - batch->kept);
    console_message(job->console, buffer_str(&page.text));
    return NULL;
}

static Error *open_batch(Batch *batch) {
    Job *job = batch->job;
    const CliOptions *options = job->options;
    if (!file_is_folder(options->flags.folder))
        return error_new(job->arena, ERROR_INPUT, "give -C the folder of the PATHs",
                         "%s is not a folder", options->flags.folder);
    CliShard shard = options->shard.count ? options->shard : (CliShard){1, 1};
    for (size_t number = shard.number; number <= options->operands.count; number += shard.count)
        array_push(job->arena, &batch->numbers, number);
    batch->locations = NEW_ARRAY(job->arena, ResultsLocation, batch->numbers.count);
    batch->runs = NEW_ARRAY(job->arena, PathRun *, batch->numbers.count);
    TRY(batch_plan_open(job, &batch->plan));
    batch_plan_note_cases(job, &batch->plan);
    if (options->output) {
        TRY(results_open(job->arena, job_path(job, options->output), &batch->results));
        TRY(resume(batch));
    }
    return batch_output_open(job, &batch->out);
}

static void conclude(const Batch *batch) {
    Job *job = batch->job;
    size_t good = totals_good(&batch->out.totals);
    Page page = {{.arena = job->arena}, job->console->message_colour};
    page_line(&page, INK_BOLD, batch->ending ? "stopped" : "done",
              "%zu of %s fixed or passing, in %.1f s", good,
              page_count(&page, batch->numbers.count, "path"), clock_now() - job->started);
    render_totals(&page, &batch->out.totals);
    if (batch->ending)
        page_line(&page, INK_BOLD, "hint", "%s",
                  batch->results.path ? "the same command goes on from here"
                                      : "with --output FILE, a batch can be resumed");
    console_message(job->console, buffer_str(&page.text));
    job->status = good == batch->numbers.count ? STATUS_YES : STATUS_NO;
    job_complain(job, batch->error);
}

const Error *command_batch(Job *job) {
    Batch batch = {job};
    const Error *error = open_batch(&batch);
    if (!error)
        run_all(&batch);
    batch_output_close(&batch.out);
    batch_plan_close(&batch.plan);
    if (!error)
        conclude(&batch);
    line_file_close(&batch.results);
    return error;
}
