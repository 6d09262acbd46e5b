// Repairing one PATH of a batch, in a child process.
#pragma once

#include "cli/batch/isolation.h"
#include "cli/batch/results.h"
#include "cli/job.h"

// What all PATHs of a batch have in common.
typedef struct {
    CliOptions options;
    BatchTag tag;    // without a number and a stamp
    Strings outputs; // the files that the batch writes: absolute, with no links
    Scratch scratch; // holds the scratch folders of all PATHs
    BatchIsolation isolation;
} BatchPlan;

// Close it even when this fails.
MUST_CHECK Error *batch_plan_open(Job *job, BatchPlan *plan);
void batch_plan_close(BatchPlan *plan);

// Names the files that are passed over, once for each folder of cases.
void batch_plan_note_cases(Job *job, const BatchPlan *plan);

// Repairs the PATH of that number as a job that starts now, and gives its row as a line. Call it in
// a process of its own.
Str batch_path_run(Arena *arena, const BatchPlan *plan, size_t number);
// The line of a PATH that has no result.
Str batch_path_error(Arena *arena, const BatchPlan *plan, size_t number, const Error *error,
                     bool is_finished);
// The stamp that its row would get now.
uint64_t batch_path_stamp(const BatchPlan *plan, size_t number);

// Sets the location of each of the PATHs with these numbers that need not run again. Refuses
// a file with results that this batch would lose.
MUST_CHECK Error *resume_find(Arena *arena, const BatchPlan *plan, const LineFile *file,
                              Indexes numbers, ResultsLocation *locations);
