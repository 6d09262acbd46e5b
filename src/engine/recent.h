// The lines that were changed last, where a fault is likeliest: those of the uncommitted change of
// the source, or else of the last commit's.
#pragma once

#include "engine/engine.h"
#include "project/changeset.h"

typedef struct {
    const char *path;
    Str text;
    Splices undoing; // what would take the change back
} RecentFile;

// Set the first three fields. The rest is read when it is first needed.
typedef struct {
    Arena *arena;
    const EngineRequest *request;
    Sources unsaved; // an editor's buffers, which count as uncommitted
    Array(RecentFile) files;
    bool is_read, has_history;
} RecentLines;

typedef enum {
    RECENCY_UNKNOWN, // nothing says what was changed last
    RECENCY_OLD,
    RECENCY_RECENT,
} Recency;

// Whether the patch edits one of the lines.
Recency recent_of_patch(RecentLines *lines, const Patch *patch);
// Whether an edit of those bytes could.
bool recent_is_near(RecentLines *lines, const char *path, Span span);

// All that is not committed, or else what the last commit changed. None outside a repository.
FileChanges recent_files(Arena *arena, const EngineRequest *request, bool *is_committed);
