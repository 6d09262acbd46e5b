// Each PATH is repaired in a child process, which sends back its line. A line is held only until
// those before it are printed, so memory does not grow with the number of PATHs.
#include "cli/batch_path.h"
#include "cli/commands.h"
#include "os/child.h"
#include "os/file.h"
#include "os/thread.h"

#include <math.h>

static const double POLL_SECONDS = 0.1;
// How long a child may outlast its budget, or the request to end, before it is killed.
static const double GRACE_SECONDS = 5;

typedef struct {
    const char *path;
    Arena *arena; // from its start until its line is printed
    Child *child; // while it runs
    double kill_at;
    bool overdue;
    Str line; // empty until it has ended
} Entry;

typedef struct {
    Job *job;
    Options options; // as the next child gets them
    Array(Entry) entries;
    size_t cores, lanes;
    size_t started, printed, good;
    Entry **running; // `running_count` of `lanes`
    size_t running_count;
    bool ending;
} Batch;

static int run_in_child(Arena *arena, void *context, Str *line) {
    const Batch *batch = context;
    return batch_path_run(arena, &batch->options, batch->entries.items[batch->started].path, line);
}

static void start_next(Batch *batch) {
    Entry *entry = &batch->entries.items[batch->started];
    double budget = batch->options.budget;
    entry->arena = arena_new();
    entry->kill_at = budget > 0 ? clock_now() + budget + GRACE_SECONDS : INFINITY;
    batch->options.jobs =
        batch->cores / batch->lanes + (batch->started < batch->cores % batch->lanes);
    const Error *error = child_open(entry->arena, run_in_child, batch, &entry->child);
    if (error)
        entry->line = batch_path_error(entry->arena, entry->path, error);
    else
        batch->running[batch->running_count++] = entry;
    batch->started++;
}

static Error *why_no_line(const Batch *batch, const Entry *entry, ChildState state) {
    if (batch->ending)
        return error_new(entry->arena, ERROR_STOPPED, "run it again", "darn was interrupted");
    if (entry->overdue)
        return error_new(entry->arena, ERROR_STOPPED, "run it again with a larger --budget",
                         "darn did not end within its budget, and was killed");
    return error_new(entry->arena, ERROR_PROJECT,
                     "run `darn fix` on it alone; if that crashes too, report it as a bug in darn",
                     "darn %s %d while it worked on this PATH",
                     state.signal ? "was killed by signal" : "ended with status",
                     state.signal ? state.signal : state.status);
}

// True when the entry has its line.
static bool collect(Batch *batch, Entry *entry) {
    ChildState state = child_state(entry->child);
    if (!state.ended) {
        entry->overdue = clock_now() > entry->kill_at;
        if (entry->overdue)
            child_kill(entry->child);
        return false;
    }
    child_close(entry->child);
    entry->child = NULL;
    bool whole = str_ends_with(state.output, STR("\n"));
    entry->line =
        whole ? state.output
              : batch_path_error(entry->arena, entry->path, why_no_line(batch, entry, state));
    batch->good += whole && !state.signal && state.status == STATUS_YES;
    return true;
}

static void wait_for_children(Batch *batch, Child **children) {
    size_t count = batch->running_count;
    for (size_t i = 0; i < count; i++)
        children[i] = batch->running[i]->child;
    if (count)
        child_wait_any(children, count, POLL_SECONDS);
    batch->running_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!collect(batch, batch->running[i]))
            batch->running[batch->running_count++] = batch->running[i];
}

static void print_finished(Batch *batch) {
    Console *console = batch->job->console;
    for (; batch->printed < batch->started; batch->printed++) {
        Entry *entry = &batch->entries.items[batch->printed];
        if (entry->child)
            break;
        console_result(console, entry->line);
        arena_free(entry->arena);
    }
    if (!console_wants_progress(console))
        return;
    Arena *scratch = arena_new();
    console_progress(console, format(scratch, "%5.1f s %zu of %zu done, %zu fixed or passing",
                                     clock_now() - batch->job->started,
                                     batch->started - batch->running_count, batch->entries.count,
                                     batch->good));
    arena_free(scratch);
}

static void end_if_asked(Batch *batch) {
    if (batch->ending || !(stop_is_due(batch->job->stop) || batch->job->console->write_error))
        return;
    batch->ending = true;
    for (size_t i = 0; i < batch->running_count; i++) {
        Entry *entry = batch->running[i];
        child_ask_to_end(entry->child);
        entry->kill_at = MIN(entry->kill_at, clock_now() + GRACE_SECONDS);
    }
}

static void run_all(Batch *batch) {
    batch->running = NEW_ARRAY(batch->job->arena, Entry *, batch->lanes);
    Child **children = NEW_ARRAY(batch->job->arena, Child *, batch->lanes);
    end_if_asked(batch);
    while (batch->printed < (batch->ending ? batch->started : batch->entries.count)) {
        while (!batch->ending && batch->running_count < batch->lanes &&
               batch->started < batch->entries.count)
            start_next(batch);
        wait_for_children(batch, children);
        print_finished(batch);
        end_if_asked(batch);
    }
}

int command_batch(Job *job) {
    const Options *options = job->options;
    if (!file_is_folder(options->flags.folder))
        return job_fail(job, error_new(job->arena, ERROR_INPUT, "give -C the folder of the PATHs",
                                       "%s is not a folder", options->flags.folder));
    Batch batch = {.job = job, .options = *options};
    Shard shard = options->shard.count ? options->shard : (Shard){1, 1};
    for (size_t i = shard.number - 1; i < options->operands.count; i += shard.count)
        array_push(job->arena, &batch.entries, (Entry){.path = options->operands.items[i]});
    batch.cores = options->jobs ? options->jobs : thread_core_count();
    batch.lanes = MIN(batch.cores, batch.entries.count);
    run_all(&batch);

    Page page = {{.arena = job->arena}, job->console->message_colour};
    page_line(&page, INK_BOLD, batch.ending ? "stopped" : "done",
              "%zu of %s fixed or passing, in %.1f s", batch.good,
              page_count(&page, batch.entries.count, "path"), clock_now() - job->started);
    console_message(job->console, buffer_str(&page.text));
    return batch.good == batch.entries.count ? STATUS_YES : STATUS_NO;
}
