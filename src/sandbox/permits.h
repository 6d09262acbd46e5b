// What the commands of a box may do beyond the defaults: `allow` in darn.yml. Zeroed, it gives the
// defaults. Paths are absolute, with no links.
#pragma once

#include "base/str.h"

typedef struct {
    bool network;
    Strings sockets;     // socket files that may be reached, or folders that hold them
    Strings writes;      // files and folders outside the project that may be changed
    size_t memory, disk; // in bytes
    size_t processes;
    bool unconfined; // go on where nothing protects the files outside the box

    // Files and folders that cannot be read, and the exceptions beneath them. The box's scratch
    // folder is always such an exception, and so is the project unless it is named itself.
    Strings hidden, shown;
} Permits;

// The same, with the default in place of each bound that is 0.
Permits permits_with_defaults(Permits permits);
// As darn.yml would have it, in whole MB or GB.
const char *size_text(Arena *arena, size_t bytes);
