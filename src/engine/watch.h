// The live loop, driven by changes on disk.
#pragma once

#include "engine/live.h"

typedef struct {
    const Config *config; // as it is at the start
    LiveOptions options;
    Stop *stop;
    EngineListener listener;
    // Unless it is NULL: the fixes in their order, once they have been vetted; see engine_vet.
    void (*on_vetted)(void *context, const Patches *patches);
    // After each run, with the listener's context. `error` may be NULL.
    void (*on_end)(void *context, const Error *error);
} WatchRequest;

// Runs the loop now and after each change, until the Stop is due.
MUST_CHECK Error *engine_watch(Arena *arena, const WatchRequest *request);
