// The init process's watch over the bounds that the kernel cannot keep for an ordinary user: the
// memory and processes of a whole command, and what a box has written to disk.
#pragma once

#include "sandbox/linux/init.h"

typedef struct {
    const BoxLayout *layout;
    BoxIncidents *incidents;
    bool has_copy;
    double due;          // the clock_now of the next check
    uint64_t ticks;      // of processor time, at the last one
    uint64_t free_bytes; // of the scratch folder's disk, at the last one
    uint64_t free_entries;
    uint64_t written_at_most;
} ResourceMonitor;

void monitor_start(ResourceMonitor *monitor, const BoxLayout *layout, BoxIncidents *incidents);
// Call it when a command starts.
void monitor_wake(ResourceMonitor *monitor);
// Checks the bounds if a check is due, and kills the commands that are past a bound. Returns the
// milliseconds until the next, or -1 when there is nothing to watch.
int monitor_check(ResourceMonitor *monitor);
