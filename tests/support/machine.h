// Makes this process, and all that it starts, live on another kind of machine. None of it can be
// undone, so call it in a child. Each returns false when it cannot.
#pragma once

#include <stdbool.h>

enum { NOBODY = 65534 };

typedef enum {
    WITHOUT_NAMESPACES = 1 << 0,
    WITHOUT_LANDLOCK = 1 << 1,
    WITHOUT_SECCOMP = 1 << 2,
    WITHOUT_NETWORK_NAMESPACES = 1 << 3,
} Lacks;

// Has the kernel refuse those layers, as a container or an old kernel does.
bool machine_refuse(unsigned lacks);
bool machine_become_nobody(void);
// Covers a folder with an empty tmpfs, such as "size=1m", which no other process sees.
bool machine_mount_tmpfs(const char *folder, const char *options);
