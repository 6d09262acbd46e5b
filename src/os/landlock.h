// Landlock, which lets a process give up writing anywhere but in chosen places.
#pragma once

#include <stdbool.h>

// The kernel's version of the interface; 0 without Landlock.
int landlock_abi(void);
// Rules that allow no writes, and no signals to other commands. A descriptor, or -1.
int landlock_open(int abi);
// Allows any change beneath a folder, except making devices.
bool landlock_allow_changes(int rules, int abi, const char *folder);
// Allows writing to an existing file, or to those beneath a folder.
bool landlock_allow_writes(int rules, const char *path);
// Binds this process and its descendants. It needs no_new_privs.
bool landlock_enforce(int rules);
