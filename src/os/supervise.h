// How the keeper starts commands and sees them to their end.
#pragma once

#include "os/keeper.h"

typedef struct {
    const Launch *launch;
    int rules;    // of Landlock, or -1
    int lifeline; // of the scratch folder
    int deaths;   // readable when a child has ended
} Supervisor;

// Makes this process a subreaper, and gives it the limits that every command inherits.
Reply supervisor_start(Supervisor *supervisor);
// Runs the launch until it ends or `interruption` is readable, then ends what it left.
Reply supervise_run(const Supervisor *supervisor, const Descriptors *streams, int interruption);
// Forks a minder, which does all that REQUEST_SERVE promises.
void supervise_service(const Supervisor *supervisor, const Descriptors *given);
