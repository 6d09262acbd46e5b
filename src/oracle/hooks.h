// Capturing and making calls through the hooks of a switched build, one trial at a time.
// runtime/c/hook.h describes what is exchanged. All values that come back have their secrets
// masked, and live in the arena that is given.
#pragma once

#include "base/value.h"
#include "run/lane.h"

// Why a function can have no hook, or NULL.
const char *hook_obstacle(Arena *arena, const Node *function);
// Adds the site of a function that can have one.
Site *hook_add(Arena *arena, MutantSchema *schema, const Node *function);

typedef struct {
    size_t number; // among the function's calls in its test, from 1; 0 for one made in loading
    Value call;
} HookCall;

typedef Array(HookCall) HookCalls;

// One function in one test.
typedef struct {
    const Site *site;
    size_t first;    // how many distinct calls are wanted from the start
    Indexes numbers; // further calls that are wanted
    Indexes marks;   // the sites whose being reached makes a hit

    HookCalls calls;
    Indexes hits; // the numbers of some calls that reach one of the marks
    size_t count; // of the calls that are known to have been made
} HookCapture;

// Runs the trial's test, and fills in the second part of each capture. There are at most
// HOOK_MOST_SITES.
MUST_CHECK Error *hooks_capture(Arena *arena, Lane *lane, Trial trial, HookCapture *captures,
                                size_t count, Outcome *outcome);

typedef struct {
    const Site *site;
    size_t number; // of the origin in the trial's test, or 0
    Value call;
    uint64_t steps;
    bool is_anew, describes;
} HookOrder;

typedef enum {
    HOOK_UNREACHED, // the test did not get to the origin, or the function was not found
    HOOK_UNFIT,     // the values could not be built
    HOOK_BEGUN,     // the call crashed or hung, as the outcome tells
    HOOK_REPLIED,
} HookStage;

typedef struct {
    HookStage stage;
    Str why;     // with HOOK_UNFIT
    Value reply; // a map; after a crash it may still have a "fault"
    Outcome outcome;
} HookAnswer;

MUST_CHECK Error *hook_call(Arena *arena, Lane *lane, Trial trial, const HookOrder *order,
                            HookAnswer *answer);
