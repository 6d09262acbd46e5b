#include "cli/commands.h"
#include "cli/reports.h"
#include "report/record.h"
#include "report/render.h"

enum { LINES_SHOWN = 20 };

int command_locate(Job *job) {
    Flags flags = job_flags_with_files(job);
    Request request;
    LocateResult result = {0};
    const Error *error = job_request(job, &flags, &request);
    if (!error)
        error = engine_locate(job->arena, &request, &result);
    if (error)
        return job_fail(job, error);
    if (reports_digest(job))
        digest_locate(job->digest, &result);
    size_t top = job->options->top;
    if (job->options->json) {
        Json *record = record_new();
        record_locate(record, &result, top ? top : SIZE_MAX);
        job_print_record(job, record, NULL);
    } else {
        Page page = job_page(job);
        render_locate(&page, &result, top ? top : LINES_SHOWN);
        console_result(job->console, buffer_str(&page.text));
    }
    return STATUS_YES;
}
