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

// Forks the process, which holds `keep_alive` until the last process of the box has ended.
BoxReply init_open(BoxInit *init, const BoxLayout *layout, BoxShared *shared, Namespaces namespaces,
                   int keep_alive);
