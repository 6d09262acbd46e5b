// What a run found, with places as an editor counts them. It is written as JSON, which goes from a
// session to the server, into the event log, and out of `darn replay`.
#pragma once

#include "engine/live.h"
#include "serve/lsp/position.h"

// Paths are relative to the project's root.
typedef struct {
    const char *name, *how;
    const char *path; // NULL for no place
    Range range;
} Failing;

typedef Array(Failing) Failings;

typedef struct {
    Range range;
    Str text;
    Range mark; // what to underline: `range`, or the code around it when that is empty
} Replacement;

typedef struct {
    const char *path;
    const char *before, *after; // fingerprints of its text
    Array(Replacement) replacements;
} OfferedFile;

typedef struct {
    const char *summary;
    const char *changes_when, *example; // NULL while it is not known
    Str diff;
    Strings fixes, still_failing;
    bool is_confirmed;
    Array(OfferedFile) files;
} Offer;

typedef Array(Offer) Offers;

// Equal for equal texts.
const char *offer_fingerprint(Arena *arena, Str text);

Json *offer_write_failures(const Failures *failures, Columns columns);
Json *offer_write_fixes(const Patches *fixes, Columns columns);
// The whole run, with those two lists as "failures" and "suggestions"; or with `error`, that alone.
Json *offer_write_run(const FixResult *result, const Error *error, Columns columns);

// The results point into the JSON.
Failings offer_read_failures(Arena *arena, Json *list);
Offers offer_read_fixes(Arena *arena, Json *list);

// The names of LiveGoal, as in "changed". False for an unknown name.
const char *offer_goal_name(LiveGoal goal);
bool offer_goal_of(const char *name, LiveGoal *goal);
