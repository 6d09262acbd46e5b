// Joins the results files of a batch's shards. Only where each row lies is kept in memory.
#include "cli/batch/output.h"
#include "cli/batch/results.h"
#include "cli/commands.h"

enum { MOST_NAMED = 20 };

typedef struct {
    Job *job;
    BatchOutput out;
    LineFile output;
    LineFile *inputs; // by operand

    BatchTag batch;             // of the first row, but with the most shards of any
    const char *first;          // the file of that row
    ResultsLocation *locations; // by the number of the PATH, from 0
    uint64_t *cases;            // by the same number; see BatchTag
} Merge;

static Error *take_row(void *context, Json *row, const BatchTag *tag, ResultsLocation location) {
    (void)row;
    Merge *merge = context;
    Arena *arena = merge->job->arena;
    if (!merge->locations) {
        merge->batch = *tag;
        merge->first = location.file->path;
        merge->locations = NEW_ARRAY(arena, ResultsLocation, tag->paths);
        merge->cases = NEW_ARRAY(arena, uint64_t, tag->paths);
    }
    bool has_other_paths = tag->list != merge->batch.list || tag->paths != merge->batch.paths;
    if (has_other_paths || tag->flags != merge->batch.flags)
        return error_new(arena, ERROR_INPUT,
                         "give every shard the same flags, and the same PATHs in the same order; "
                         "then run each to its end",
                         "%s and %s hold results of batches with different %s", merge->first,
                         location.file->path, has_other_paths ? "PATHs" : "flags");
    merge->batch.shards = MAX(merge->batch.shards, tag->shards);
    merge->locations[tag->number - 1] = location;
    merge->cases[tag->number - 1] = tag->cases;
    return NULL;
}

// Only the rows that count are compared, so a shard that has run again replaces its old ones.
static Error *compare_cases(const Merge *merge) {
    size_t known = 0;
    for (size_t i = 0; i < merge->batch.paths; i++) {
        if (!merge->cases[known])
            known = i;
        if (merge->cases[i] && merge->cases[i] != merge->cases[known])
            return error_new(merge->job->arena, ERROR_INPUT,
                             "run each shard again with the same cases, and merge all files again",
                             "%s and %s hold results that were judged with different cases",
                             merge->locations[known].file->path, merge->locations[i].file->path);
    }
    return NULL;
}

// The rows that --output holds are merged too, so that none is lost.
static Error *read_all(Merge *merge) {
    Job *job = merge->job;
    const CliOptions *options = job->options;
    for (size_t i = 0; i < options->operands.count; i++)
        TRY(line_file_open(job->arena, job_path(job, options->operands.items[i]), false,
                           &merge->inputs[i]));
    if (options->output) {
        TRY(results_open(job->arena, job_path(job, options->output), &merge->output));
        TRY(results_visit(job->arena, &merge->output, take_row, merge));
    }
    for (size_t i = 0; i < options->operands.count; i++)
        TRY(results_visit(job->arena, &merge->inputs[i], take_row, merge));
    if (!merge->locations)
        return error_new(job->arena, ERROR_INPUT, "name the files that `darn batch` wrote",
                         "the files hold no finished result");
    return compare_cases(merge);
}

// As a run with no shards would have written it.
static Error *row_at(void *context, Arena *arena, size_t index, Json **row) {
    const Merge *merge = context;
    BatchTag tag;
    if (merge->locations[index].file)
        TRY(results_read(arena, merge->locations[index], row));
    if (batch_tag_get(*row, &tag)) {
        tag.shards = 1;
        batch_tag_put(*row, &tag);
    }
    return NULL;
}

static Error *write_all(Merge *merge) {
    Arena *arena = merge->job->arena;
    Arena *scratch = arena_new();
    Error *error = NULL;
    for (size_t i = 0; !error && i < merge->batch.paths; i++) {
        Json *row = NULL;
        error = error_copy(arena, row_at(merge, scratch, i, &row));
        if (!error && row)
            error = batch_output_add(&merge->out, row);
        arena_reset(scratch);
    }
    arena_free(scratch);
    if (!error && merge->output.path)
        error = results_rewrite(arena, &merge->output, merge->batch.paths, row_at, merge);
    return error;
}

static Error *name_the_missing(const Merge *merge) {
    Buffer lost = {.arena = merge->job->arena};
    size_t shards = merge->batch.shards;
    size_t count = 0;
    for (size_t shard = 0; shard < MIN(shards, merge->batch.paths); shard++) {
        size_t size = 0;
        size_t missing = 0;
        for (size_t i = shard; i < merge->batch.paths; i += shards, size++)
            missing += !merge->locations[i].file;
        if (missing == 0 || ++count > MOST_NAMED)
            continue;
        buffer_format(&lost, "%sshard %zu/%zu ", lost.size ? "\n" : "", shard + 1, shards);
        if (missing == size)
            buffer_add_string(&lost, "is missing");
        else
            buffer_format(&lost, "lacks %zu of its %zu results", missing, size);
    }
    if (count > MOST_NAMED)
        buffer_format(&lost, "\nand %zu more shards are incomplete", count - MOST_NAMED);
    return count ? error_new(lost.arena, ERROR_INPUT,
                             "run the batch again with that --shard, and merge all files again",
                             "%s", buffer_str(&lost).data)
                 : NULL;
}

static void conclude(const Merge *merge) {
    Job *job = merge->job;
    size_t good = totals_good(&merge->out.totals);
    Page page = {{.arena = job->arena}, job->console->message_colour};
    page_line(&page, INK_BOLD, "merged", "%zu of %s fixed or passing", good,
              page_count(&page, merge->batch.paths, "path"));
    render_totals(&page, &merge->out.totals);
    console_message(job->console, buffer_str(&page.text));
    job->status = good == merge->batch.paths ? STATUS_YES : STATUS_NO;
    job_complain(job, name_the_missing(merge));
}

const Error *command_merge(Job *job) {
    size_t count = job->options->operands.count;
    Merge merge = {job, .inputs = NEW_ARRAY(job->arena, LineFile, count)};
    const Error *error = read_all(&merge);
    error = error ? error : batch_output_open(job, &merge.out);
    error = error ? error : write_all(&merge);
    batch_output_close(&merge.out);
    if (!error)
        conclude(&merge);
    for (size_t i = 0; i < count; i++)
        line_file_close(&merge.inputs[i]);
    line_file_close(&merge.output);
    return error;
}
