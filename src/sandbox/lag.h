// Time limits that a busy machine does not use up. The time that a box's processes spend waiting
// for a core is their lag, and it is added to their deadline.
#pragma once

#include "os/wait.h"

#include <sys/types.h>

// Start one as `Lag lag = {init process}`. It starts anew with each new deadline.
typedef struct {
    pid_t root; // its descendants are measured
    double seconds;

    double deadline, next_look;
    double first_look;          // 0 before it
    double running, waiting;    // the threads' totals at the last look
    double has_run, has_waited; // since the first
} Lag;

// As stop_wait, with the lag added to `deadline`. A wait that ends soon costs nothing more.
WaitResult lag_wait(Lag *lag, const Stop *stop, struct pollfd *watched, size_t count,
                    double deadline);
