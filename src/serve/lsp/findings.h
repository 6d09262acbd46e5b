// What a run found, with places as an editor counts them. It is written as JSON, which goes from
// the loop process to the server, into the event log, and out of `darn replay`.
#pragma once

#include "engine/live.h"
#include "serve/lsp/position.h"

// Paths are relative to the project's root.
typedef struct {
    const char *name, *how;
    const char *path; // NULL for no place
    LspRange range;
} LspFailure;

typedef Array(LspFailure) LspFailures;

typedef struct {
    LspRange range;
    Str text;
    LspRange mark; // what to underline: `range`, or the code around it when that is empty
} LspTextEdit;

typedef struct {
    const char *path;
    const char *before, *after; // fingerprints of its text
    Array(LspTextEdit) replacements;
} LspFileEdit;

typedef struct {
    const char *summary;
    const char *changes_when, *example;   // NULL while it is not known
    const char *label, *reason, *witness; // of its evidence; NULL while it is not known
    bool is_doubted;
    Str diff;
    Strings fixes, still_failing;
    bool is_confirmed;
    Array(LspFileEdit) files;
} LspSuggestion;

typedef Array(LspSuggestion) LspSuggestions;

// Equal for equal texts.
const char *findings_fingerprint(Arena *arena, Str text);

Json *findings_write_failures(const Failures *failures, LspColumns columns);
Json *findings_write_suggestions(const Patches *fixes, LspColumns columns);
// The whole run, with those two lists as "failures" and "suggestions"; or with `error`, that alone.
Json *findings_write_run(const FixResult *result, const Error *error, LspColumns columns);

// The results point into the JSON.
LspFailures findings_read_failures(Arena *arena, Json *list);
LspSuggestions findings_read_suggestions(Arena *arena, Json *list);

// The names of LiveGoal, as in "changed". False for an unknown name.
const char *findings_goal_name(LiveGoal goal);
bool findings_goal_of(const char *name, LiveGoal *goal);
