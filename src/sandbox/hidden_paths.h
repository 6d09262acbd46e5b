// What a box cannot read: Permits.hidden and its exceptions. Only veils_of allocates.
#pragma once

#include "sandbox/permits.h"

typedef struct {
    const char *path;
    bool hides; // otherwise it shows a part of what is hidden
    int source; // for the keeper, while it mounts
} Veil;

// Sorted, so that a folder precedes what it holds. Each undoes the nearest one above it.
typedef Array(Veil) Veils;

Veils veils_of(Arena *arena, const Permits *permits, const char *root, const char *scratch);
bool veils_hide(const Veils *veils, const char *path);
// Whether a part of the folder is hidden or shown, unlike the folder itself.
bool veils_divide(const Veils *veils, const char *folder);
