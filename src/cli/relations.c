#include "cli/commands.h"
#include "cli/reports.h"
#include "report/record.h"
#include "report/render.h"

const Error *command_relations(Job *job) {
    const CliOptions *options = job->options;
    Flags flags = job_flags_with_files(job);
    if (options->suggest && !flags.programs.count && !flags.function && !flags.command)
        flags.programs = flags.files;
    EngineRequest request;
    RelationsResult result = {0};
    TRY(job_request(job, &flags, &request));
    TRY(engine_relations(job->arena, &request, options->suggest, &result));
    if (reports_digest(job))
        digest_relations(job->digest, &result, options->suggest);
    if (options->json)
        job_print_record(job, record_relations(&result), NULL);
    else
        (options->suggest ? render_suggestions : render_relations)(&job->page, &result);
    bool is_violated = false;
    array_each (relation, &result.relations)
        is_violated |= relation->violated > 0;
    job->status =
        (options->suggest ? result.relations.count == 0 : is_violated) ? STATUS_NO : STATUS_YES;
    return NULL;
}
