// A copy of the project, for boxes that cannot have an overlay.
#pragma once

#include "os/stop.h"
#include "os/veil.h"

#include <time.h>

typedef struct {
    const char *from, *to;
    Veils veils;              // what they hide is left out
    uint64_t size;            // on disk, at most
    struct timespec finished; // when a file of the copy was last written by copy_update
} Copy;

// Creates the copy, or brings it back to what the project holds, rewriting only what differs.
// It leaves out .git, links to installed packages in place of copying them, and keeps links that
// lead into the project inside the copy.
MUST_CHECK Error *copy_update(Copy *copy, Arena *arena, const Stop *stop);
// What the link at `path` in the tree `from` must hold to mean the same in the tree `to`. NULL
// when it is not a link.
const char *copy_link_target(Arena *arena, const char *from, const char *to, const char *path);
