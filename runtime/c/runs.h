// The variables through which the runs of the project's programs are logged; wire.h has the format.
// tools/recorder.c writes the log, and tools/replay.c makes a run again from its entries.
#pragma once

#include "wire.h"

// darn sets these two for a host: the log, and the folder beneath which programs are the project's.
#define RUNS_LOG_VARIABLE "DARN_RUNS_LOG"
#define RUNS_TREE_VARIABLE "DARN_RUNS_TREE"
// The host's process and the time at which the test began, in nanoseconds, as in "12 1700000000".
// Without it, only RUN_WRITES is logged.
#define RUNS_TEST_VARIABLE "DARN_RUNS_TEST"
// The number of the run, for the processes that its program starts.
#define RUN_VARIABLE "DARN_RUN"
