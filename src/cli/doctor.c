#include "cli/commands.h"
#include "report/record.h"
#include "report/render.h"

int command_doctor(Job *job) {
    Flags flags = job_flags_with_files(job);
    Request request;
    Diagnosis diagnosis = {0};
    const Error *error = job_request(job, &flags, &request);
    if (!error)
        error = engine_diagnose(job->arena, &request, &diagnosis);
    if (error)
        return job_fail(job, error);
    if (job->options->json) {
        Json *record = record_new();
        record_diagnosis(record, request.config, &diagnosis);
        job_print_record(job, record, NULL);
    } else {
        Page page = job_page(job);
        render_diagnosis(&page, request.config, &diagnosis);
        console_result(job->console, buffer_str(&page.text));
    }
    return diagnosis.problem ? STATUS_NO : STATUS_YES;
}
