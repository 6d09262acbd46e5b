#include "cli/commands.h"
#include "engine/live.h"
#include "report/live.h"
#include "report/record.h"

int command_affected(Job *job) {
    const Options *options = job->options;
    Flags flags = job_flags_with_files(job);
    Request request;
    FixResult result;
    const Error *error = job_request(job, &flags, &request);
    if (!error)
        error = engine_affected(job->arena, &request, &flags,
                                options->since ? options->since : "HEAD", &result);
    if (error)
        return job_fail(job, error);
    if (options->json) {
        Json *record = record_new();
        record_selection(record, &result.selection);
        job_print_record(job, record, NULL);
    } else {
        Page page = job_page(job);
        render_affected(&page, &result.selection, result.baseline.noun);
        console_result(job->console, buffer_str(&page.text));
    }
    return STATUS_YES;
}
