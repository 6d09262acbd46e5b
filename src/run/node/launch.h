// Starts a test runner in a box, with the plan that runtime/node/plan.cjs reads.
#pragma once

#include "run/node/framework.h"

// A key names a test for the runtime, and is its probe's input. Its fields are the invocation's
// number, the project, the environment, the file and the title, which is empty for a whole file.
#define KEY_SEPARATOR '\x1f'

typedef struct {
    Strs only;     // keys; empty for all tests
    Strs done;     // keys to leave out
    Sources files; // that the box holds in place of the user's
    bool guesses;  // leave out the files that hold none of the --test patterns
} Selection;

// Where the box has what the user has at the absolute `path`.
const char *launch_path(Arena *arena, const Target *target, const Box *box, const char *path);

// The arguments that run the user's shell text in a folder, as npm would. More may follow as "$@".
Strings launch_shell(Arena *arena, const Target *target, const Box *box, const char *folder,
                     const char *text);

MUST_CHECK Error *launch_plain(Arena *arena, const Target *target, Box *box, size_t invocation,
                               const Selection *selection, Service **service);

// Has the runner that node_stand_by started make that run. False when it is gone.
bool launch_wake(Arena *arena, const Target *target, Box *box, const Selection *selection,
                 Service *service);

// The key of a test's file.
Str key_of_file(Str key);
// Tells later workers, in every box, the keys of the files to start with.
MUST_CHECK Error *launch_note_failing(Arena *arena, const Target *target, Strs files);
