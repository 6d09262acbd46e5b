// The runs of the project's programs that one test makes, as when a script starts a compiler for
// each of its cases. A trial with `logs_runs` logs them, and one with `replay` makes one again.
#pragma once

#include "run/runner.h"

enum { RUN_STATUS_UNKNOWN = -1 };

typedef struct {
    Str entries;     // those of the log that it takes to make it again, but for this one:
    Str environment; // which most runs share
} RunRecipe;

typedef struct {
    RunRecipe recipe;
    Str program;
    Strs arguments; // without the program's name
    Str input;
    Str source, sink;  // of its stdin and stdout: a path, or as in "pipe:[12]"
    Strs reads;        // files that the test has made
    Strs writes;       // files
    size_t offset;     // how much the test had printed before it
    int status;        // or RUN_STATUS_UNKNOWN
    bool shows_errors; // the test does not look at its stderr
    bool lacks_input;  // some could not be logged
} ProgramRun;

typedef struct {
    Array(ProgramRun) runs; // in the order in which they began
    Str output;             // all that the test printed
} RunLog;

// The log of the box's last trial with `logs_runs`. It has no runs when there is none, or when it
// is not whole.
RunLog run_log_read(Arena *arena, const Box *box);
void run_log_remove(Arena *arena, const Box *box);

// Whether the runs write only what the box discards. To make one again, its files are put in place
// and removed, which no lasting file may suffer. `kept` are the paths of `allow.writes`.
bool run_log_is_contained(Arena *arena, const RunLog *log, const Box *box, Strings kept);

// The `replay` of a trial in this box.
Str run_recipe_encode(Arena *arena, const Box *box, RunRecipe recipe);
