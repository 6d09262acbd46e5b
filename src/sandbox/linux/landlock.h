// Landlock, which lets a process give up the use of files outside chosen places.
#pragma once

#include "sandbox/confinement.h"
#include "sandbox/hidden_paths.h"

typedef struct {
    int descriptor; // or -1
    uint64_t handled;
} LandlockRules;

typedef enum {
    RIGHT_TO_CHANGE,     // anything, except to make devices
    RIGHT_TO_WRITE,      // to files and devices that exist
    RIGHT_TO_KEEP_FILES, // to make, write and remove plain files
    RIGHT_TO_CONNECT,    // to socket files
    RIGHT_TO_READ,       // files
} LandlockRight;

// The kernel's version of the interface; 0 without Landlock.
int landlock_abi(void);
// Rules that allow no writes, no signals to other commands, and none of their sockets but, with
// `network`, the abstract ones. They allow reading all that `hidden` do not hide.
LandlockRules landlock_open(int abi, bool network, const HiddenPaths *hidden);
// For a file, or all beneath a folder.
bool landlock_allow(const LandlockRules *rules, LandlockRight right, const char *path);
// Binds this process and its descendants. It needs no_new_privs.
bool landlock_enforce(int rules);
