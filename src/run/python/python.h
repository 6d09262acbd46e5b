// What the Python runners share.
#pragma once

#include "run/runner.h"

// A runner's Target.state.
typedef struct {
    const char *kind;    // as runtime/python/darn_main.py takes it
    Strings interpreter; // the program, and its own options
    Strings arguments;   // the subject's file and name, or the test runner's own
    Strings environment; // what the test command sets
} Python;

// A step is a call or a turn of a loop, and takes a few tenths of a microsecond.
#define PYTHON_LEAST_STEPS 10000
#define PYTHON_LEAST_SECONDS 0.15

// interpreter.c
// The project's own interpreter. `*is_chosen` says whether it is an environment's, rather than
// merely the first on PATH.
MUST_CHECK Error *python_find(Arena *arena, const char *root, const char **path, bool *is_chosen);
// The interpreter that a script's first line names, or NULL.
const char *python_of_script(Arena *arena, const char *script);
bool python_has_pytest(Arena *arena, const char *interpreter);

// launch.c
// Removes from the box the user's .pyc of each of the build's files.
void python_hide_bytecode(Arena *arena, const Target *target, Box *box, const Build *build);
// The interpreter with its environment, for a box that holds `build`.
Command python_command(Arena *arena, const Target *target, Box *box, const Build *build);
// Likewise, with darn_main.py doing a job. `options` are NAME=VALUE.
Command python_job(Arena *arena, const Target *target, Box *box, const Build *build,
                   const char *job, Strings options);
// Compiles files, and sets `build->succeeded` and `build->log`.
MUST_CHECK Error *python_compile(Arena *arena, const Target *target, Box *box, Build *build,
                                 Strings paths);
// Compiles the files of a switched build.
MUST_CHECK Error *python_build(Arena *arena, const Target *target, Box *box, Build *build);
// The input of each, followed by a NUL.
Str python_list_probes(Arena *arena, Probes probes);
Command python_worker(Arena *arena, const Target *target, Box *box, const Build *build);

// detect.c
// Sets up the target when the project's tests are for this kind of runner.
MUST_CHECK Error *python_detect_tests(Arena *arena, Target *target, const Runner *runner,
                                      const char *kind);

// journal.c
MUST_CHECK Error *python_stand_by(Arena *arena, const Target *target, Box *box, Service **service);
MUST_CHECK Error *python_run_tests(Arena *arena, const Target *target, Box *box, const Build *build,
                                   const PlainRun *run, Reports *reports);
