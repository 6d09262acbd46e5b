// What fix and locate share: the session, the parsed program and the first run.
#pragma once

#include "engine/engine.h"
#include "repair/findings.h"
#include "repair/round.h"

typedef struct {
    const Request *request;
    Arena *arena;         // the caller's
    Arena *program_arena; // parsing runs on a thread of its own
    Session *session;
    Program program;
    Vetter vetter;
    Baseline baseline;
    Strings notes;          // from opening it
    Strings presumed_hangs; // see hangs_settle
    Map lacking;            // by a failing test's name, what it misses, as in "the program git"
    Exclusions excluded;
    const char *unbuilt;
} Study;

// Takes the baseline and tells the listener. Close the study even when this fails.
MUST_CHECK Error *study_open(Arena *arena, const Request *request, Study *study);
// Likewise, but of the failing tests only those named in `targets` count.
MUST_CHECK Error *study_open_for(Arena *arena, const Request *request, Strings targets,
                                 Study *study);
void study_close(Study *study);

// The baseline, without the failures that have since proved to be only slow.
Baseline study_baseline(const Study *study);

Ground study_ground(Study *study);
