// The same edit at all like sites: a slip is often copied.
#pragma once

#include "repair/edit.h"

// Appends, for the edits that share a likeness, their union within each statement, each chain of
// branches, each function and each file.
void alike_add_groups(Arena *arena, Edits *edits);
