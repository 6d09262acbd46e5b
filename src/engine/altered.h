// The functions in which two versions differ, or which use a value that does.
#pragma once

#include "engine/versions.h"
#include "explain/changed.h"

typedef struct {
    // NULL in a version that lacks it, and for a function that darn cannot read.
    const Node *nodes[2];
    const char *paths[2]; // NULL in a version that lacks it
    const char *name;     // NULL for the code of a file that is in no function
    uint32_t line;        // in the new version, if it is there
} Altered;

typedef Array(Altered) AlteredList;

// In the order of the new version, and then those that were removed.
AlteredList altered_find(Arena *arena, FileChanges changes, const Versions *versions,
                         const Changed *changed);
