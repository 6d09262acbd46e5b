// Running a function of darn's own in a forked process, so that its crash costs only that work.
// Use it while there is one thread. Children are killed when their parent dies.
#pragma once

#include "os/stop.h"

typedef struct ChildProcess ChildProcess;

// Runs in the child, where SIGINT, SIGTERM and SIGHUP have their default actions again. Returns the
// exit status. What it leaves in `output` goes to the parent.
typedef int ChildTask(Arena *arena, void *context, Str *output);

typedef struct {
    bool ended;
    int status; // the exit status, when `signal` is 0
    int signal;
    Str output; // in the arena given to child_open
} ChildState;

MUST_CHECK Error *child_open(Arena *arena, ChildTask *task, void *context, ChildProcess **child);
// Kills the child, unless it has ended. Takes NULL.
void child_close(ChildProcess *child);

// Collects output until one of the children ends, a signal arrives or about `seconds` have passed.
void child_wait_any(ChildProcess *const *children, size_t count, double seconds);
ChildState child_state(ChildProcess *child);

// Sends SIGTERM.
void child_ask_to_end(ChildProcess *child);
// Sends SIGKILL.
void child_kill(ChildProcess *child);

// In a child: it, and all that it starts, give way to other work from now on.
void child_lower_priority(void);
