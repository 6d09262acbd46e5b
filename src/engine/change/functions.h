// The functions in which two versions differ, or which use a value that does.
#pragma once

#include "engine/change/versions.h"
#include "explain/changed.h"

typedef struct {
    // NULL in a version that lacks it, and for a function that darn cannot read.
    const Node *nodes[2];
    const char *paths[2]; // NULL in a version that lacks it
    const char *name;     // NULL for the code of a file that is in no function
    uint32_t line;        // in the new version, if it is there
} ChangedFunction;

typedef Array(ChangedFunction) ChangedFunctions;

// In the order of the new version, and then those that were removed.
ChangedFunctions changed_functions_find(Arena *arena, FileChanges changes,
                                        const ChangeVersions *versions,
                                        const ChangedStatements *changed);
