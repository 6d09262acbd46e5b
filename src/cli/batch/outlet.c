#include "cli/batch/outlet.h"

#include "os/file.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/json.h"

#include <string.h>

const char *outlet_path(const Job *job, const char *path) {
    const Options *options = job->options;
    return options->names_folder ? path_join(job->arena, options->flags.folder, path) : path;
}

static bool is_same_file(Arena *arena, const char *a, const char *b) {
    return !path_resolve(arena, a, &a) && !path_resolve(arena, b, &b) && strcmp(a, b) == 0;
}

// `darn batch --csv *.c` must not cost a submission, nor a slip the teacher's own marks.
static Error *open_csv(Outlet *outlet, const char *path) {
    const Job *job = outlet->job;
    Arena *arena = job->arena;
    if (job->options->output && is_same_file(arena, path, outlet_path(job, job->options->output)))
        return error_new(arena, ERROR_INPUT, "give each a file of its own",
                         "--csv and --output both name %s", path);
    TRY(line_file_open(arena, path, true, &outlet->csv));
    Str first;
    TRY(line_file_read(arena, &outlet->csv, 0, &first));
    if (first.size && !csv_is_heading(first))
        return error_new(arena, ERROR_INPUT, "name another file after --csv, or remove this one",
                         "%s exists, and is not a CSV file that darn wrote", path);
    TRY(line_file_empty(arena, &outlet->csv));
    return line_file_append(arena, &outlet->csv, csv_heading());
}

Error *outlet_open(Job *job, Outlet *outlet) {
    const Options *options = job->options;
    *outlet = (Outlet){job, .prints_json = options->json || !(options->output || options->csv),
                       .prints_csv = options->csv && strcmp(options->csv, "-") == 0,
                       .totals = {job->arena}};
    if (outlet->prints_csv && options->json)
        return error_new(job->arena, ERROR_INPUT, "give --csv a file, or leave out --json",
                         "`--csv -` and --json cannot share stdout");
    if (options->html)
        job->batch_page =
            arena_copy(job->arena, &(HtmlBatch){{.arena = job->arena}}, sizeof(HtmlBatch));
    if (outlet->prints_csv)
        console_result(job->console, csv_heading());
    else if (options->csv)
        TRY(open_csv(outlet, outlet_path(job, options->csv)));
    return NULL;
}

Error *outlet_add(Outlet *outlet, Json *row) {
    Arena *scratch = arena_new();
    Error *error = NULL;
    // What a signal cut short would pass for a mark.
    if (json_get_flag(row, "batch.finished")) {
        totals_add(&outlet->totals, row);
        if (outlet->job->batch_page)
            html_batch_add(outlet->job->batch_page, row);
        if (outlet->prints_csv)
            console_result(outlet->job->console, csv_row(scratch, row));
        if (outlet->csv.path)
            error = line_file_append(outlet->job->arena, &outlet->csv, csv_row(scratch, row));
    }
    if (outlet->prints_json)
        console_result(outlet->job->console, json_finish(scratch, row));
    else
        json_release(row);
    arena_free(scratch);
    return error;
}
