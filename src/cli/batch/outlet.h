// Where the rows of `batch` and `merge` go, in order: stdout, the CSV file and the totals.
#pragma once

#include "cli/job.h"
#include "os/line_file.h"
#include "report/totals.h"

typedef struct {
    Job *job;
    bool prints_json, prints_csv;
    LineFile csv;
    Totals totals;
} Outlet;

// Call it before the work, and after all else that can refuse, since it empties the files. The
// caller closes `csv`, even when this fails.
MUST_CHECK Error *outlet_open(Job *job, Outlet *outlet);
// Frees the row.
MUST_CHECK Error *outlet_add(Outlet *outlet, Json *row);

// A file that a flag or an operand names, as seen from darn's own working folder.
const char *outlet_path(const Job *job, const char *path);
