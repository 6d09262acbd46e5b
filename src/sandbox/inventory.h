// Which files of a box's tree a command has written.
#pragma once

#include "base/map.h"
#include "sandbox/box.h"

// The files of a tree at one moment.
typedef struct {
    Strings paths;
    Map stamps; // by path
} Inventory;

typedef struct {
    const char *path; // relative to the project; that of a folder ends in a slash
    Str bytes;        // the start of a file, or the target of a link; NULL when it was removed
} Written;

typedef Array(Written) Writes;

Inventory inventory_take(Box *box, Arena *arena);
// What was made, changed or removed since, sorted by path.
Writes inventory_writes(const Box *box, Arena *arena, const Inventory *before);
