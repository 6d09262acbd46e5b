// Landlock, which lets a process give up the use of files outside chosen places.
#pragma once

#include "sandbox/hidden_paths.h"

// The versions of the interface that first stop these.
enum { LANDLOCK_TRUNCATE_ABI = 3, LANDLOCK_SCOPE_ABI = 6, LANDLOCK_SOCKET_FILE_ABI = 9 };

typedef struct {
    int descriptor; // or -1
    uint64_t handled;
} Rules;

typedef enum {
    LEAVE_TO_CHANGE,     // anything, except to make devices
    LEAVE_TO_WRITE,      // to files and devices that exist
    LEAVE_TO_KEEP_FILES, // to make, write and remove plain files
    LEAVE_TO_CONNECT,    // to socket files
    LEAVE_TO_READ,       // files
} Leave;

// The kernel's version of the interface; 0 without Landlock.
int landlock_abi(void);
// Rules that allow no writes, no signals to other commands, and none of their sockets but, with
// `network`, the abstract ones. They allow reading all that `veils` do not hide.
Rules landlock_open(int abi, bool network, const Veils *veils);
// For a file, or all beneath a folder.
bool landlock_allow(const Rules *rules, Leave leave, const char *path);
// Binds this process and its descendants. It needs no_new_privs.
bool landlock_enforce(int rules);
