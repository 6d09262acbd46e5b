// How the keeper starts commands and sees them to their end.
#pragma once

#include "sandbox/monitor.h"
#include "sandbox/syscall_filter.h"

#include <poll.h>

typedef struct {
    const Launch *launch;
    int rules;     // of Landlock, or -1
    int lifeline;  // of the scratch folder
    int deaths;    // readable when a child has ended
    Gate gate;     // of the command that it supervises
    Warden warden; // in the keeper alone
} Supervisor;

// Makes this process a subreaper.
Reply supervisor_start(Supervisor *supervisor);
// In the keeper: serves the gate and the warden until one of `watched` is ready. That array has
// room for one more.
void supervisor_wait(Supervisor *supervisor, struct pollfd *watched, size_t count);
// Runs the launch until it ends or `interruption` is readable, then ends what it left.
Reply supervise_run(Supervisor *supervisor, const Descriptors *streams, int interruption);
// Forks a minder, which does all that REQUEST_SERVE promises.
void supervise_service(Supervisor *supervisor, const Descriptors *given);
