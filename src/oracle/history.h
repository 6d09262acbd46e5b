// What earlier runs have shown of a project's tests: how each ended, how long it took and what it
// reached. All commands share it through the store.
//
// Any of it may be out of date or false, and a test in it may no longer exist. So it may order and
// select work, but it is never a verdict.
#pragma once

#include "lang/outline/outline.h"
#include "oracle/session.h"

typedef struct {
    Probe probe;     // without its host
    bool has_host;   // so only a run that finds the test can give its probe
    Verdict verdict; // of its last run on the unedited project
    double seconds;
    bool has_reach; // what it reaches was measured at some time
    bool is_mapped; // by the live loop, for the code that the history's `map` describes
    bool is_opaque; // it does not do in a worker what it does plainly
    Str reach;      // see history_reach
} HistoryTest;

typedef Array(HistoryTest) HistoryTests;

// The code that tests have reached, each part with a hash of the text that it had then.
typedef struct {
    const char *path;
    uint64_t hash;
} HistoryFile;

typedef struct {
    uint64_t key, hash; // see outline_key
    size_t file;
} HistoryDefinition;

typedef struct {
    uint64_t key; // see outline_line_key
    size_t definition;
} HistoryLine;

// All of it lies in its arena.
typedef struct {
    Arena *arena;
    const Config *config;
    const char *runner; // the title of the target whose probes these are; "" when it is empty
    HistoryTests tests; // in the order in which their runner reports them
    Array(HistoryFile) files;
    Array(HistoryDefinition) definitions;
    Array(HistoryLine) lines;
    Str map;              // the live loop's own; see engine/live/stored.c
    Map by_name, places;  // of positions in those arrays
    double suite_seconds; // of the last run of all tests; 0 when only some have ever run
} History;

// It has no tests when the store is off or knows nothing of the project. `--test` makes no
// difference to which history that is.
History history_load(Arena *arena, const Config *config);
// Replaces what the store holds. A test whose name holds a secret is left out.
void history_save(const History *history);

// NULL when no test has that name.
HistoryTest *history_find(const History *history, const char *name);
// The positions in `history->lines` of the lines that a test reached, in rising order.
Indexes history_reach(Arena *arena, const History *history, const HistoryTest *test);

// How close a test came to some code.
typedef enum { HISTORY_APART, HISTORY_IN_FUNCTION, HISTORY_ON_LINE } HistoryCloseness;

// Raises `closeness`, which is by test, for those that reached code of this file which is different
// in `other`: a patched text, say, or that of a commit. A test without `has_reach` stays apart.
void history_compare(const History *history, Source other, HistoryCloseness *closeness);
// By test, how close it came to what has changed on disk since it was measured.
HistoryCloseness *history_compare_disk(Arena *arena, const History *history);

// Enters the tests that have run in the session's baseline, which must be of the unedited project.
// With `is_whole` the suite has all of the project's tests, so any others are forgotten.
void history_add_baseline(History *history, const Session *session, bool is_whole);
// For each marked node of a unit, whose text the outline has, its position in `history->lines`.
Indexes history_add_lines(History *history, const Outline *outline, const Unit *unit);
// Replaces what a test reaches. `lines` is sorted in place, and may have repeats. The test is then
// no longer `is_mapped`.
void history_set_reach(History *history, HistoryTest *test, Indexes lines);
// A copy without the code that no test reaches. It shares texts, and history_find cannot search it.
History history_without_unreached(Arena *arena, const History *history);
