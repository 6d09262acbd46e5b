// One PATH of a batch.
#pragma once

#include "cli/job.h"

// Repairs `path` as a job that starts now, and gives its line of JSON. Returns its exit status.
int batch_path_run(Arena *arena, const Options *options, const char *path, Str *line);
// The line of a PATH that has no result.
Str batch_path_error(Arena *arena, const char *path, const Error *error);
