#include "cli/batch/output.h"

#include "os/file.h"
#include "report/csv.h"
#include "report/html.h"

#include <string.h>

static bool is_same_file(Arena *arena, const char *a, const char *b) {
    return !path_resolve(arena, a, &a) && !path_resolve(arena, b, &b) && strcmp(a, b) == 0;
}

// `darn batch --csv *.c` must not overwrite a submission, or a teacher's own table of marks.
static Error *open_csv(BatchOutput *out, const char *path) {
    const Job *job = out->job;
    Arena *arena = job->arena;
    if (job->options->output && is_same_file(arena, path, job_path(job, job->options->output)))
        return error_new(arena, ERROR_INPUT, "give each a file of its own",
                         "--csv and --output both name %s", path);
    TRY(line_file_open(arena, path, true, &out->csv));
    Str first;
    TRY(line_file_read(arena, &out->csv, 0, &first));
    if (first.size && !csv_is_heading(first))
        return error_new(arena, ERROR_INPUT, "name another file after --csv, or remove this one",
                         "%s exists, and is not a CSV file that darn wrote", path);
    TRY(line_file_empty(arena, &out->csv));
    return line_file_append(arena, &out->csv, csv_heading());
}

Error *batch_output_open(Job *job, BatchOutput *out) {
    const CliOptions *options = job->options;
    *out = (BatchOutput){job, .prints_json = options->json || !(options->output || options->csv),
                         .prints_csv = options->csv && strcmp(options->csv, "-") == 0,
                         .totals = {job->arena}};
    if (out->prints_csv && options->json)
        return error_new(job->arena, ERROR_INPUT, "give --csv a file, or leave out --json",
                         "`--csv -` and --json cannot share stdout");
    if (options->html)
        job->batch_page =
            arena_copy(job->arena, &(HtmlBatch){{.arena = job->arena}}, sizeof(HtmlBatch));
    if (out->prints_csv)
        console_result(job->console, csv_heading());
    else if (options->csv)
        TRY(open_csv(out, job_path(job, options->csv)));
    return NULL;
}

Error *batch_output_add(BatchOutput *out, Json *row) {
    Arena *scratch = arena_new();
    Error *error = NULL;
    // A row that a signal cut short would be mistaken for a result.
    if (json_get_flag(row, "batch.finished")) {
        totals_add(&out->totals, row);
        if (out->job->batch_page)
            html_batch_add(out->job->batch_page, row);
        if (out->prints_csv)
            console_result(out->job->console, csv_row(scratch, row));
        if (out->csv.path)
            error = line_file_append(out->job->arena, &out->csv, csv_row(scratch, row));
    }
    if (out->prints_json)
        console_result(out->job->console, json_finish(scratch, row));
    else
        json_release(row);
    arena_free(scratch);
    return error;
}

void batch_output_close(BatchOutput *out) {
    line_file_close(&out->csv);
}
