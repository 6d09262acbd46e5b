// Reading and applying unified diffs.
#pragma once

#include "base/error.h"
#include "text/source.h"

typedef struct {
    const char *old_path; // relative to the root and inside it; NULL for a new file
    const char *new_path; // NULL for a deleted file
    Array(struct Hunk) hunks;
} FilePatch;

typedef Array(FilePatch) FilePatches;

// `name` is the diff's own file, for messages.
MUST_CHECK Error *patch_parse(Arena *arena, const char *name, Str diff, FilePatches *patches);
// A hunk may have moved, but its context must match.
MUST_CHECK Error *patch_apply(Arena *arena, const FilePatch *patch, Str before, Str *after);
