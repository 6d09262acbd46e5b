// Running a recorded event log again.
#pragma once

#include "engine/live.h"
#include "report/json.h"

enum { EVENT_LOG_SCHEMA = 1 };

typedef struct {
    const char *log;    // its path
    const char *folder; // stands for the first project of the log; NULL leaves that where it was
    LiveOptions live;   // the folder of its `flags` is replaced by each project's
    Stop *stop;

    void *context;
    // After each run. `line` is that of its event; `record` is the result as JSON, to keep or free.
    void (*on_run)(void *context, size_t line, const FixResult *result, const Error *error,
                   Json *record);
} ReplayOptions;

// Checks the whole log before it runs anything. A run that fails is no error here.
MUST_CHECK Error *replay_log(Arena *arena, const ReplayOptions *options);
