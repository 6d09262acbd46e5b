// Where the rows of `batch` and `merge` go, in order: stdout, the CSV file and the totals.
#pragma once

#include "cli/job.h"
#include "os/line_file.h"
#include "report/totals.h"

typedef struct {
    Job *job;
    bool prints_json, prints_csv;
    LineFile csv;
    BatchTotals totals;
} BatchOutput;

// Call it before the work, and after all else that can refuse, since it empties the files. Close it
// even when this fails.
MUST_CHECK Error *batch_output_open(Job *job, BatchOutput *out);
// Sends a row to each place that is open, and releases it.
MUST_CHECK Error *batch_output_add(BatchOutput *out, Json *row);
void batch_output_close(BatchOutput *out);
