// The private folder of one job. It is removed however darn ends.
#pragma once

#include "base/error.h"

typedef struct {
    const char *path;
    int lock;       // held while the folder is in use
    int keep_alive; // the folder stays for as long as any process holds this
    int sweeper;    // the process that removes the folder afterwards
} Scratch;

// Creates the folder outside `project`, and removes those that dead darns left beside it.
MUST_CHECK Error *scratch_open(Arena *arena, const char *project, Scratch *scratch);
void scratch_close(Scratch *scratch);
