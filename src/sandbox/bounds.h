// The bounds on what a box may use. docs/safety.md states them.
#pragma once

#include <stdint.h>

// The defaults of Permits.
#define DEFAULT_MEMORY                                                                             \
    (UINT64_C(8) << 30)                  // of one command, unless the machine has under twice that
#define DEFAULT_DISK (UINT64_C(2) << 30) // that the commands of one box write
enum { DEFAULT_PROCESSES = 1000 };       // of one command

// Processes and threads together. The spare ones are for idle workers and a runtime's own threads.
#define MOST_TASKS(processes) (4 * (processes) + 400)

#define SHARED_MEMORY_MOUNT_OPTIONS "size=512m,nr_inodes=50000,mode=1777"

enum {
    LARGEST_FILE = 1 << 30,       // that a command may write, unless Permits.disk is set higher
    LARGEST_COPY = 1 << 30,       // of a project, in bytes
    LARGEST_HOME_FILE = 64 << 10, // that a copy holds in place of a link
    MOST_COPIED_ENTRIES = 200000, // files, links and folders
    LARGEST_COMMAND = 4 << 20,    // its arguments and environment
    KEPT_ERRORS = 32 << 10,       // of stderr, at its start and again at its end
    KEPT_LOG = 16 << 10,          // of what a service prints
    MOST_READ_AHEAD = 64 << 20,   // replies taken in while a request is still being sent
};
