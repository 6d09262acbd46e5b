// How the init process starts commands and sees them to their end.
#pragma once

#include "sandbox/linux/monitor.h"
#include "sandbox/linux/syscall_filter.h"

#include <poll.h>

typedef struct {
    const BoxLaunch *launch;
    int rules;               // of Landlock, or -1
    int keep_alive;          // of the scratch folder
    int deaths;              // readable when a child has ended
    SyscallFilter filter;    // of the command that it supervises
    ResourceMonitor monitor; // in the init process alone
} Supervisor;

// Makes this process a subreaper.
BoxReply supervisor_start(Supervisor *supervisor);
// In the init process: serves the filter and the monitor until one of `watched` is ready. That
// array has room for one more.
void supervisor_wait(Supervisor *supervisor, struct pollfd *watched, size_t count);
// Runs the launch until it ends or `interruption` is readable, then ends what it left.
BoxReply supervise_run(Supervisor *supervisor, const Descriptors *streams, int interruption);
// Forks a reaper, which does all that REQUEST_SERVE promises.
void supervise_service(Supervisor *supervisor, const Descriptors *given);
