// Each PATH is repaired in a child process, which sends back its row. A row goes to the results
// file at once, or else is held until those before it are out, so memory does not grow with them.
#include "cli/batch/outlet.h"
#include "cli/batch/path.h"
#include "cli/commands.h"
#include "os/child.h"
#include "os/file.h"
#include "os/thread.h"
#include "report/json.h"

#include <math.h>

static const double POLL_SECONDS = 0.1;
// How long a child may outlast its budget, or the request to end, before it is killed.
static const double GRACE_SECONDS = 5;

// A PATH from its start until its row is stored or out.
typedef struct {
    Arena *arena;
    size_t index;
    Child *child; // while it runs
    double kill_at;
    bool overdue;
    Str line; // empty until it has ended
} Run;

typedef struct {
    Job *job;
    Course course; // as the next child gets it
    Outlet outlet;
    LineFile results;

    Indexes numbers; // of the shard's PATHs; the next two go by their indexes
    Spot *spots;
    Run **runs;
    size_t next, delivered;
    size_t kept, launched, ended; // rows of an earlier run, and children

    size_t cores, lanes;
    Run **running; // `running_count` of `lanes`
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

static void store(Batch *batch, Run *run, Str line) {
    size_t index = run->index;
    run->line = line;
    batch->ended++;
    if (batch->results.path && !batch->error)
        note_error(batch, results_append(run->arena, &batch->results, line, &batch->spots[index]));
    if (batch->spots[index].file)
        free_run(batch, index);
}

static void store_error(Batch *batch, Run *run, const Error *error) {
    store(batch, run,
          batch_path_error(run->arena, &batch->course, batch->numbers.items[run->index], error,
                           !batch->ending));
}

static int run_in_child(Arena *arena, void *context, Str *line) {
    const Batch *batch = context;
    *line = batch_path_run(arena, &batch->course, batch->numbers.items[batch->next]);
    return EXIT_SUCCESS;
}

static void start_next(Batch *batch) {
    Arena *arena = arena_new();
    Run *run = batch->runs[batch->next] = NEW(arena, Run);
    double budget = batch->course.options.budget;
    *run = (Run){arena, batch->next,
                 .kill_at = budget > 0 ? clock_now() + budget + GRACE_SECONDS : INFINITY};
    batch->course.options.jobs =
        batch->cores / batch->lanes + (batch->launched++ < batch->cores % batch->lanes);
    const Error *error = child_open(arena, run_in_child, batch, &run->child);
    if (error)
        store_error(batch, run, error);
    else
        batch->running[batch->running_count++] = run;
}

static void fill_lanes(Batch *batch) {
    for (; batch->next < batch->numbers.count; batch->next++) {
        if (batch->ending || batch->spots[batch->next].file)
            continue;
        if (batch->running_count == batch->lanes)
            break;
        start_next(batch);
    }
}

static Error *why_no_line(const Batch *batch, const Run *run, ChildState state) {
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
static bool collect(Batch *batch, Run *run) {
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
        Run *run = batch->running[i];
        child_ask_to_end(run->child);
        run->kill_at = MIN(run->kill_at, clock_now() + GRACE_SECONDS);
    }
}

static void wait_for_children(Batch *batch, Child **children) {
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
    else if (batch->spots[index].file)
        TRY(results_read(arena, batch->spots[index], row));
    Tag tag;
    if (tag_get(*row, &tag)) {
        tag.number = batch->numbers.items[index];
        tag.paths = batch->course.tag.paths;
        tag.shards = batch->course.tag.shards;
        tag.list = batch->course.tag.list;
        tag_put(*row, &tag);
    }
    return NULL;
}

static void deliver(Batch *batch) {
    for (; batch->delivered < batch->next; batch->delivered++) {
        const Run *run = batch->runs[batch->delivered];
        if (run && run->child)
            break;
        Arena *scratch = arena_new();
        Json *row = NULL;
        note_error(batch, row_at(batch, scratch, batch->delivered, &row));
        if (row)
            note_error(batch, outlet_add(&batch->outlet, row));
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
                  batch->numbers.count, totals_good(&batch->outlet.totals));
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
    const Options *options = batch->job->options;
    batch->cores = options->jobs ? options->jobs : thread_core_count();
    batch->lanes = MIN(batch->cores, batch->numbers.count - batch->kept);
    batch->running = NEW_ARRAY(batch->job->arena, Run *, batch->lanes);
    Child **children = NEW_ARRAY(batch->job->arena, Child *, batch->lanes);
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
    TRY(resume_find(job->arena, &batch->course, &batch->results, batch->numbers, batch->spots));
    for (size_t i = 0; i < batch->numbers.count; i++)
        batch->kept += batch->spots[i].file != NULL;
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
    const Options *options = job->options;
    if (!file_is_folder(options->flags.folder))
        return error_new(job->arena, ERROR_INPUT, "give -C the folder of the PATHs",
                         "%s is not a folder", options->flags.folder);
    Shard shard = options->shard.count ? options->shard : (Shard){1, 1};
    for (size_t number = shard.number; number <= options->operands.count; number += shard.count)
        array_push(job->arena, &batch->numbers, number);
    batch->spots = NEW_ARRAY(job->arena, Spot, batch->numbers.count);
    batch->runs = NEW_ARRAY(job->arena, Run *, batch->numbers.count);
    TRY(course_open(job, &batch->course));
    course_note_cases(job, &batch->course);
    if (options->output) {
        TRY(results_open(job->arena, outlet_path(job, options->output), &batch->results));
        TRY(resume(batch));
    }
    return outlet_open(job, &batch->outlet);
}

static void conclude(const Batch *batch) {
    Job *job = batch->job;
    size_t good = totals_good(&batch->outlet.totals);
    Page page = {{.arena = job->arena}, job->console->message_colour};
    page_line(&page, INK_BOLD, batch->ending ? "stopped" : "done",
              "%zu of %s fixed or passing, in %.1f s", good,
              page_count(&page, batch->numbers.count, "path"), clock_now() - job->started);
    render_totals(&page, &batch->outlet.totals);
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
    line_file_close(&batch.outlet.csv);
    if (batch.course.scratch.path)
        scratch_close(&batch.course.scratch);
    if (!error)
        conclude(&batch);
    line_file_close(&batch.results);
    return error;
}
