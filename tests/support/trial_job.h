// A project that is open for trials of edits which the test plans itself.
#pragma once

#include "engine/run.h"
#include "support/darn.h"

// It must not move once it is open.
typedef struct {
    Arena *arena;
    const char *folder; // a new one, which is removed with the job
    Config config;
    EngineRequest request;
    EngineRun engine;
    MutantSchema schema;
    Build build;
} TrialJob;

// The three steps of opening it. The project is laid out after the first, and edits are planned
// after the second, which takes the baseline.
void trial_job_open(TrialJob *job);
void trial_job_start(TrialJob *job, const char *root);
void trial_job_build(TrialJob *job);
void trial_job_close(TrialJob *job);

// The statements of the first editable file whose line ends in `mark`; at least one.
Nodes trial_job_marked(const TrialJob *job, const char *mark);
// Plans the first edit of those statements that is wanted and can be switched. `edit` may be NULL.
TrialSettings trial_job_plan(TrialJob *job, const char *mark, bool (*is_wanted)(const Edit *edit),
                             const Edit **edit);
bool edit_is_deletion(const Edit *edit);
// The first test with that in its name.
const Probe *trial_job_probe(const TrialJob *job, const char *part);
// On the job's build, unless the trial names another.
Outcome trial_job_run(const TrialJob *job, Trial trial, bool is_loaded);
