#include "cli/commands.h"
#include "cli/reports.h"
#include "report/record.h"
#include "report/render.h"

// The first patch that does not apply. One that does not build has merely failed.
static const Error *first_bad_input(CheckResults results) {
    array_each (result, &results)
        if (result->verdict == CHECK_INVALID && result->invalid->kind == ERROR_INPUT)
            return result->invalid;
    return NULL;
}

static bool all_pass(CheckResults results) {
    array_each (result, &results)
        if (result->verdict != CHECK_PASS)
            return false;
    return true;
}

int command_check(Job *job) {
    const Options *options = job->options;
    Request request;
    CheckResults results = {0};
    const Error *error = job_request(job, &options->flags, &request);
    if (!error)
        error = engine_check(job->arena, &request,
                             &(CheckOptions){options->operands, options->flags.folder,
                                             options->explain.base, options->no_vetting},
                             &results);
    if (error && error->kind != ERROR_STOPPED)
        return job_fail(job, error);
    if (results.count && !results.items[0].patch && results.items[0].verdict == CHECK_INVALID)
        return job_fail(job, results.items[0].invalid);

    if (reports_digest(job))
        digest_check(job->digest, results);
    const Error *bad_input = first_bad_input(results);
    if (options->json) {
        Json *record = record_new();
        record_check(record, results, error != NULL);
        job_print_record(job, record, error ? error : bad_input);
    } else {
        Page page = job_page(job);
        render_check(&page, results);
        console_result(job->console, buffer_str(&page.text));
    }
    array_each (result, &results)
        if (result->verdict == CHECK_INVALID)
            job_complain(job, result->invalid);
    // The reports show each of those beside its patch.
    job->failure = NULL;
    if (error)
        return job_complain(job, error);
    if (bad_input)
        return STATUS_BAD_INPUT;
    array_each (result, &results)
        if (check_is_unjudged(result) && all_pass(results))
            return STATUS_BAD_PROJECT;
    return all_pass(results) ? STATUS_YES : STATUS_NO;
}
