// What a box cannot read: Permits.hidden and its exceptions. Only hidden_paths_of allocates.
#pragma once

#include "sandbox/permits.h"

typedef struct {
    const char *path;
    bool hides; // otherwise it shows a part of what is hidden
    int source; // for the init process, while it mounts
} HiddenPath;

// Sorted, so that a folder precedes what it holds. Each undoes the nearest one above it.
typedef Array(HiddenPath) HiddenPaths;

HiddenPaths hidden_paths_of(Arena *arena, const Permits *permits, const char *root,
                            const char *scratch);
bool hidden_paths_hide(const HiddenPaths *hidden, const char *path);
// Whether a part of the folder is hidden or shown, unlike the folder itself.
bool hidden_paths_divide(const HiddenPaths *hidden, const char *folder);
