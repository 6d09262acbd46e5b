// A box's init process on Linux, which serves the requests of sandbox/protocol.h.
#pragma once

#include "sandbox/protocol.h"

typedef enum {
    NAMESPACES_NONE,
    NAMESPACES_PRIVILEGED, // mounts and processes
    NAMESPACES_USER,       // the same inside a user namespace, which knows only our user and group
} Namespaces;

// The devices that every command may write.
extern const Strings harmless_devices;

// The values of BoxReply.failed for the steps that a machine without namespaces refuses.
extern const char INIT_NO_NAMESPACES[], INIT_NO_USER[], INIT_NO_MOUNTS[], INIT_NO_PROC[];

// Forks the process, which holds `keep_alive` until the last process of the box has ended. Its
// first reply says whether it could confine itself.
BoxReply init_open(BoxInit *init, const BoxLayout *layout, BoxShared *shared, Namespaces namespaces,
                   int keep_alive);
