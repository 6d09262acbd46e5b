// The keeper's watch over the bounds that the kernel cannot keep for an ordinary user: the memory
// and processes of a whole command, and what a box has written to disk.
#pragma once

#include "sandbox/init.h"

typedef struct {
    const Layout *layout;
    Incidents *incidents;
    bool has_copy;
    double due;          // the clock_now of the next round
    uint64_t ticks;      // of processor time, at the last one
    uint64_t free_bytes; // of the scratch folder's disk, likewise
    uint64_t free_entries;
    uint64_t written_at_most;
} Warden;

void warden_start(Warden *warden, const Layout *layout, Incidents *incidents);
// Call it when a command starts.
void warden_rouse(Warden *warden);
// Makes a round if one is due, and kills the commands that are past a bound. Returns the
// milliseconds until the next, or -1 when there is nothing to watch.
int warden_make_round(Warden *warden);
