#include "cli/commands.h"
#include "report/record.h"
#include "report/render.h"

const Error *command_doctor(Job *job) {
    Flags flags = job_flags_with_files(job);
    EngineRequest request;
    Diagnosis diagnosis = {0};
    TRY(job_request(job, &flags, &request));
    TRY(engine_diagnose(job->arena, &request, &diagnosis));
    if (job->options->json)
        job_print_record(job, record_diagnosis(request.config, &diagnosis), NULL);
    else
        render_diagnosis(&job->page, request.config, &diagnosis);
    job->status = diagnosis.problem ? STATUS_NO : STATUS_YES;
    return NULL;
}
