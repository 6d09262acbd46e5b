// A call is captured in one version, and made in all. Each version has its own live parts, its own
// temporary files and perhaps other fields, which its own capture of the same call shows.
#pragma once

#include "base/value_targets.h"

typedef struct {
    Str own, source;
} FitText;

typedef struct {
    const Value *source, *own;  // the two captures; `own` is NULL where the version has none
    bool is_aligned;            // they are of the same call of the same test
    const Map *lone;            // the names that some version's code lacks
    const char *private_folder; // see fit_is_temporary

    ValueTargets targets[2];
    Map to_own, to_source; // live numbers
    Array(FitText) texts;
} CallFit;

// Completes a fit whose first part is set. It lives in `arena`.
void fit_prepare(Arena *arena, CallFit *fit);
// A call that was made from `source`, as this version must be given it. Says why there is none, or
// gives NULL.
const char *fit_call(Arena *arena, const CallFit *fit, const Value *call, Value *fitted);
// Puts the source's numbers and paths into a fitted call, or into its reply.
void fit_back(Arena *arena, const CallFit *fit, Value *value);

// Whether a text names a file that a test made, in the box that has this private folder.
bool fit_is_temporary(const Value *value, const char *private_folder);
