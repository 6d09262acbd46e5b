// The bounds on what a box may use. docs/safety.md states them.
#pragma once

// What the commands of one overlay box may write, in memory, and again in /dev/shm.
#define LAYER_MOUNT_OPTIONS "size=2g,nr_inodes=500000,mode=700"
#define SHARED_MEMORY_MOUNT_OPTIONS "size=512m,nr_inodes=50000,mode=1777"

enum {
    LARGEST_FILE = 1 << 30,       // that a command may write
    LARGEST_COPY = 1 << 30,       // of a project, in bytes
    MOST_COPIED_ENTRIES = 200000, // files, links and folders
    LARGEST_COMMAND = 4 << 20,    // its arguments and environment
    KEPT_ERRORS = 32 << 10,       // of stderr, at its start and again at its end
    KEPT_LOG = 16 << 10,          // of what a service prints
    MOST_READ_AHEAD = 64 << 20,   // replies taken in while a request is still being sent
};
