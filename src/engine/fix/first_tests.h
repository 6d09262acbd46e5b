// Which tests run ahead of the whole suite: those that failed last time, those that changed, and
// those that reach what changed. All of it is a guess, which only orders the work.
#pragma once

#include "engine/engine.h"
#include "engine/fix/test_sources.h"
#include "oracle/history.h"

// Its functions share one arena and one thread.
typedef struct {
    Arena *arena;
    const EngineRequest *request;
    const Target *target;
    History history;
    bool has_patch; // one is known already, so there will be no search

    // Worked out when they are first needed.
    bool knows_change, is_committed;
    FileChanges changes;
    TestSources sources;
    TestNames queue; // the likeliest first
    size_t taken;    // of the queue
    size_t batches;
    bool has_reaching; // the queue has those that reach the change
    TestNames later;   // that follow them
    Map patterns;      // of all batches so far
} FirstTests;

// The target's runner must have a chooser.
FirstTests first_tests_open(Arena *arena, const EngineRequest *request, const Target *target);

// Roughly how long all tests take, apart from the runner's start. `is_long` says that this is sure
// enough to be worth starting the runner twice more.
double first_tests_suite_seconds(FirstTests *tests, bool *is_long);
// What was changed last.
FileChanges first_tests_changes(FirstTests *tests);

// The patterns of the next batch, which is larger than the last; none when no guess is left.
Strings first_tests_next(FirstTests *tests);
// The patterns for a few of these tests, and some of their neighbours.
Strings first_tests_around(FirstTests *tests, TestNames failing);
