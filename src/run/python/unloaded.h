// Test files that could not be loaded. Each becomes one failing test, which stands for all in it.
#pragma once

#include "run/python/python.h"

typedef struct {
    Report report;     // its output is the error, and then the traceback
    bool is_in_import; // the error is in an import, or in the syntax of a file
} Unloaded;

typedef Array(Unloaded) UnloadedFiles;

// For a run that finds the tests: puts the files that --test selects before the other reports, and
// names the rest in `notes`, which may be NULL. It is an ERROR_PROJECT when that leaves nothing
// that runs or that an edit could make run.
MUST_CHECK Error *unloaded_add_found(Arena *arena, const Target *target, UnloadedFiles files,
                                     Strings *notes, Reports *reports);
// For a run of chosen tests: fails those whose file did not load. A chosen file that has now
// `loaded` gets the outcome of its first failing test.
void unloaded_add_chosen(Arena *arena, UnloadedFiles files, Reports loaded, Probes chosen,
                         Reports *reports);
