// Drives a live session as an editor would. A failure fails the test.
#pragma once

#include "engine/live.h"
#include "support/darn.h"

typedef struct {
    Flags flags;
    Live *live;
    Str typed; // the last buffer
    EngineListener listener;
    Stop *stop; // of the run that is under way
} Typist;

// It must not move until live_close.
void typist_open(Typist *typist, const char *root);
// Gives a file a buffer: its text on disk, with `from` replaced. Returns that buffer.
Str typist_type(Typist *typist, const char *path, const char *from, const char *to);
void typist_revert(Typist *typist, const char *path);
// Runs the loop and prepares the next run.
FixResult typist_run(Typist *typist, LiveGoal goal);
// From now on, each run is cancelled before it measures the map.
void typist_stop_at_result(Typist *typist);
