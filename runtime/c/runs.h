// The log of the runs of the project's programs that a test makes. tools/recorder.c writes it, and
// tools/host.c makes a run again from its entries. An entry is a RunEntry and `size` bytes, with no
// padding.
#pragma once

#include <stdint.h>

// darn sets these two for a host: the log, and the folder beneath which programs are the project's.
#define RUNS_LOG_VARIABLE "DARN_RUNS_LOG"
#define RUNS_TREE_VARIABLE "DARN_RUNS_TREE"
// The host's process and the time at which the test began, in nanoseconds, as in "12 1700000000".
// Without it, only RUN_WRITES is logged.
#define RUNS_TEST_VARIABLE "DARN_RUNS_TEST"
// The number of the run, for the processes that its program starts.
#define RUN_VARIABLE "DARN_RUN"
#define RUNS_FILE "runs"

enum { RUNS_LOG_LIMIT = 32 << 20, RUN_INPUT_LIMIT = 1 << 20 };

typedef enum {
    // What it takes to make the run again. Each string ends in a NUL.
    RUN_PROGRAM, // begins a run
    RUN_FOLDER,
    RUN_ARGUMENTS,
    RUN_ENVIRONMENT,
    RUN_STDIN,
    RUN_READS,  // a path and the bytes of a file that the test has made, or that the run changes
    RUN_WRITES, // a path

    RUN_STREAMS,      // what stdin, stdout and stderr are: a path, or as in "pipe:[12]"
    RUN_SHOWS_ERRORS, // its stderr is that of the test
    RUN_OFFSET,       // a uint64: how much the test had printed before it
    RUN_STATUS,       // a byte; a run that does not call `exit` has none
    RUN_UNKNOWN,      // some of its input could not be logged
    RUN_TEST_OUTPUT,  // of no run: all that the test printed
} RunEntryKind;

typedef struct {
    uint32_t kind, run, size;
} RunEntry;
