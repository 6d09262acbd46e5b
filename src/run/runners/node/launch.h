// Starts a test runner in a box, with the plan that runtime/node/plan.cjs reads.
#pragma once

#include "run/node/framework.h"

// A key names a test for the runtime, and is its probe's input. Its fields are the invocation's
// number, the project, the environment, the file and the title, which is empty for a whole file.
#define KEY_SEPARATOR '\x1f'

// Where a framework loads all files into one process, the worker of the first flavour loads only
// those that a test seems to need.
enum { NODE_SELECTIVE, NODE_WHOLE, NODE_FLAVOURS };

typedef struct {
    Strs only;         // keys; empty for all tests
    Strs done;         // keys to leave out
    Sources files;     // that the box holds in place of the user's
    bool guesses;      // leave out the files that hold none of the --test patterns
    bool is_selective; // see PlainRun
} LaunchSelection;

MUST_CHECK Error *launch_plain(Arena *arena, const Target *target, Box *box, size_t invocation,
                               const LaunchSelection *selection, Service **service);

// Has the runner that node_stand_by started make that run. False when it is gone.
bool launch_wake(Arena *arena, const Target *target, Box *box, const LaunchSelection *selection,
                 Service *service);

// The key of a test's file.
Str key_of_file(Str key);
// Tells later workers, in every box, the keys of the files to start with.
MUST_CHECK Error *launch_note_failing(Arena *arena, const Target *target, Strs files);

// The `run_plain`, `stand_by` and `worker` of runner_node.
MUST_CHECK Error *node_run_plain(Arena *arena, const Target *target, Box *box, const Build *build,
                                 const PlainRun *run, Reports *reports);
MUST_CHECK Error *node_stand_by(Arena *arena, const Target *target, Box *box, Service **service);
Command node_worker(Arena *arena, const Target *target, Box *box, const Build *build);
