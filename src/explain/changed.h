// The statements whose running means that a change was exercised: those that differ between two
// versions, and those that use a constant, a type or a macro that does.
#pragma once

#include "lang/outline/outline.h"
#include "lang/unit.h"
#include "project/changeset.h"

typedef struct {
    Nodes old, new; // marked statements of each version, in source order
    Nodes values;   // all nodes of the values that changed
    // Whether code changed that reaching these would exercise. If not, the change is in comments,
    // imports or data, and any run may depend on it.
    bool is_located;
} ChangedStatements;

ChangedStatements changed_find(Arena *arena, FileChanges changes, Units old, Units new);

// The parts of the changed statements and values, and of the conditions on the way to them.
Nodes changed_parts(Arena *arena, const ChangedStatements *changed);

// The one of `statements` at which most can be read, with what it reads; or NULL.
const Node *changed_watch_point(Arena *arena, Nodes statements, Nodes *atoms);

// The unit of a file, or NULL.
const Unit *units_find(Units units, const char *path);
