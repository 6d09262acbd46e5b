// Finding Python and starting it in a box, for every runner that does.
#pragma once

#include "run/runner.h"

// A runner's Target.state.
typedef struct {
    const char *kind;       // as runtime/python/darn_main.py takes it
    Strings interpreter;    // the program, and its own options
    Strings arguments;      // the subject's file and name, or the test runner's own
    Strings environment;    // what the test command sets
    Strings import_folders; // to come first on the path of modules; relative to the root
    const char *folder;     // in which the tests run, relative to the root; NULL for the root
} PythonState;

typedef struct {
    const char *path;
    bool is_on_path;   // it is no environment's, but merely the first on PATH
    bool is_secondary; // its environment may be for something other than tests
    bool has_copy;     // its environment may hold a copy of the project
} PythonInterpreter;

typedef Array(PythonInterpreter) PythonInterpreters;

// A step is a call or a turn of a loop, and takes a few tenths of a microsecond.
#define PYTHON_LEAST_STEPS 10000
#define PYTHON_LEAST_SECONDS 0.15

// environments.c
// The interpreters of the project's environments, the likeliest first.
PythonInterpreters python_environments(Arena *arena, const char *root);

// interpreter.c
// The project's own interpreter.
MUST_CHECK Error *python_find(Arena *arena, const char *root, PythonInterpreter *interpreter);
// Replaces an interpreter that lacks a package by one of the project's that has it. False when none
// does.
bool python_find_with(Arena *arena, const char *root, const char *package,
                      PythonInterpreter *interpreter);
// Makes the interpreter the first word of `python->interpreter`, with what it needs to import the
// project.
void python_use(Arena *arena, const char *root, PythonInterpreter interpreter, PythonState *python);
// The interpreter that a script's first line names, or NULL.
const char *python_of_script(Arena *arena, const char *script);
// Where an interpreter finds packages other than its standard library.
Strings python_package_folders(Arena *arena, const char *interpreter);
bool python_has_package(Arena *arena, const char *interpreter, const char *package);

// launch.c
// Removes from the box the user's .pyc of each of the build's files.
void python_hide_bytecode(Arena *arena, const Target *target, Box *box, const Build *build);
// The interpreter with its environment, for a box that holds `build`.
Command python_command(Arena *arena, const Target *target, Box *box, const Build *build);
// The command of python_command, with darn_main.py doing a job. `options` are NAME=VALUE.
Command python_job(Arena *arena, const Target *target, Box *box, const Build *build,
                   const char *job, Strings options);
// Compiles files, and sets `build->succeeded` and `build->log`.
MUST_CHECK Error *python_compile(Arena *arena, const Target *target, Box *box, Build *build,
                                 Strings paths);
// Compiles the files of a switched build.
MUST_CHECK Error *python_build(Arena *arena, const Target *target, Box *box, Build *build);
// The input of each probe, followed by a NUL.
Str python_list_probes(Arena *arena, Probes probes);
Command python_worker(Arena *arena, const Target *target, Box *box, const Build *build);
