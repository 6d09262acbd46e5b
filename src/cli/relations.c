#include "report/relations.h"
#include "cli/commands.h"
#include "cli/reports.h"
#include "report/record.h"

int command_relations(Job *job) {
    const Options *options = job->options;
    Flags flags = job_flags_with_files(job);
    if (options->suggest && !flags.programs.count && !flags.function && !flags.command)
        flags.programs = flags.files;
    Request request;
    RelationsResult result = {0};
    const Error *error = job_request(job, &flags, &request);
    if (!error)
        error = engine_relations(job->arena, &request, options->suggest, &result);
    if (error)
        return job_fail(job, error);
    if (reports_digest(job))
        digest_relations(job->digest, &result, options->suggest);
    if (options->json) {
        Json *record = record_new();
        record_relations(record, &result);
        job_print_record(job, record, NULL);
    } else {
        Page page = job_page(job);
        (options->suggest ? render_suggestions : render_relations)(&page, &result);
        console_result(job->console, buffer_str(&page.text));
    }
    if (options->suggest)
        return result.relations.count ? STATUS_YES : STATUS_NO;
    array_each (relation, &result.relations)
        if (relation->violated)
            return STATUS_NO;
    return STATUS_YES;
}
