// Two versions of a subject, side by side: the differential oracle.
#pragma once

#include "inputs/domain.h"

typedef enum {
    SIDE_RETURNS, // it ended normally, with an output or a result
    SIDE_RAISES,  // an exception, or an exit status other than 0
    SIDE_CRASHES,
    SIDE_HANGS,
} SideKind;

// What one version did on an input.
typedef struct {
    SideKind kind;
    Str shown;     // for people, as in "2", "raises ValueError" or "hangs"
    Str manner;    // how it ended, without any result: "returns", "raises ValueError", "exit 1"
    Str result;    // its output or result, with noise masked
    uint64_t path; // equal for runs that reach the same statements; 0 when that is unknown
} Side;

// The value of a variable when the changed code was reached.
typedef struct {
    const char *name;
    Datum value;
} Sighting;

typedef struct {
    bool is_valid; // otherwise it could not be run, and it is no evidence
    bool differs;
    bool reaches_change; // a changed statement ran in either version; true when that is unknown
    Side old, new;
    const char *remark;        // for people, as in "violates negate"; or NULL
    Array(Sighting) sightings; // each value that a name had at one changed statement
} Comparison;

// The learner knows the versions only through this, so any pair of things can stand behind it.
typedef struct {
    void *context;
    // An input that was compared before does not run again. The result lives as long as `context`.
    Error *(*compare)(void *context, Str input, const Comparison **comparison);
} Contrast;
