// What only engine/fix.c uses.
#pragma once

#include "engine/run.h"
#include "project/changeset.h"

// recent.c
// The uncommitted change of the source, or else the last commit's. None outside a repository.
FileChanges recent_changes(Arena *arena, const EngineRequest *request);
// Whether the patch edits a line that `recent` changed.
bool recent_is_touched(Arena *arena, FileChanges recent, const Patch *patch);

// whole_suite.c
// With --test, the search sees only some tests. This keeps the first patch that breaks no test of
// the whole suite, and drops the others. `broken` gets the tests that those break.
MUST_CHECK Error *whole_suite_check(Arena *arena, const EngineRequest *request, FixResult *result,
                                    Strings *broken);
