// Makes calls of one function in one version, through its hook. Each is made in place of a call of
// a test, its origin, which supplies the function, its classes and what could not be copied.
#pragma once

#include "base/map.h"
#include "inputs/input.h"
#include "oracle/hooks.h"

// A call that a test made in the version whose calls were captured.
typedef struct {
    Probe test;
    size_t number; // in that test; 0 for a call made in loading, and where there was none
    Value call;    // with all its globals
    uint64_t steps;
    double seconds;   // these two are what the whole test took
    bool is_needed;   // its calls cannot be made at another origin
    bool is_anew;     // a runtime may not answer from what it holds of it
    bool is_tried[2]; // whether that was tried, on a call that differs or not
} CallOrigin;

// What the callers of one function share. An input's origin counts in `all` from 1.
typedef struct {
    Array(CallOrigin) all;
    CallOrigin host;            // serves the calls that need no origin of their own
    const Map *lone;            // see CallFit
    const char *private_folder; // of the box in which they were captured
    bool has_other_parameters;  // the versions' are not the same, nor do one's only go on
} CallOrigins;

typedef struct Caller Caller;

// `origins` is NULL for a `function:` subject, whose trials have their probes. `is_source` says
// that they were captured in this version. It lives in `arena`, which its thread alone may use.
Caller *caller_open(Arena *arena, const Site *site, CallOrigins *origins, bool is_source);
// The origin at which an input runs, or NULL.
CallOrigin *caller_origin(const Caller *caller, Input input);

typedef struct {
    HookAnswer answer;
    Value sent;       // it and the reply are in the terms of the source; see fit_back
    bool has_drifted; // it changed a live part, which cannot be put back
} CallerResult;

// The trial's limits are for the call alone. With `describes`, see runtime/c/hook.h.
MUST_CHECK Error *caller_call(Caller *caller, Arena *arena, Lane *lane, Trial trial, Input input,
                              bool describes, CallerResult *result);
