// The lines that were changed last, where a fault is likeliest.
#pragma once

#include "engine/engine.h"
#include "project/changeset.h"

// The uncommitted change of the source, or else the last commit's. None outside a repository.
FileChanges recent_changes(Arena *arena, const Request *request);
// Whether the patch edits a line that they changed.
bool recent_is_touched(Arena *arena, FileChanges recent, const Patch *patch);
