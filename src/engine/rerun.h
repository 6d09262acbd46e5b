// The two versions that a saved explanation was learned from, made ready to run again.
#pragma once

#include "engine/engine.h"
#include "explain/saved.h"

typedef struct Rerun Rerun;

// The project is the request's, if it has the subject's file, and else the saved one. Close it even
// when this fails.
MUST_CHECK Error *rerun_open(Arena *arena, const Request *request, const Saved *saved,
                             Rerun **rerun);
// Takes NULL.
void rerun_close(Rerun *rerun);
const Contrast *rerun_contrast(const Rerun *rerun);
