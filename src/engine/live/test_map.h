// What is known of each test: where it is, how it last did, what it reaches, and whether it must
// run again.
#pragma once

#include "engine/live/graph.h"
#include "oracle/session.h"

// How likely a test that is due is to show a fault in the change.
typedef enum {
    DUE_NOT,       // it is not due
    DUE_FILE,      // it runs because of doubt
    DUE_FUNCTION,  // it reaches a changed definition
    DUE_STATEMENT, // or even a changed statement
    DUE_FAILING,
} TestPriority;

typedef Array(uint64_t) TestMapKeys;

// Its buffers and arrays are reused, so a map stops growing once each has been at its longest.
typedef struct {
    LiveDocument *home; // that defines it; NULL when that is not known
    Judgement judgement;
    double seconds;
    Buffer how;      // how it failed, or why it is set aside
    bool has_passed; // at some time in the session
    bool is_missing; // its runner no longer reports it

    TestPriority due;
    Buffer why;

    TestMapKeys reached; // sorted; see definition_key and statement_key
    bool is_mapped;      // that was measured, and none of it has changed since
    bool is_opaque;      // it cannot be measured
} TestEntry;

typedef struct {
    Arena *arena;
    Probes probes;
    TestEntry *tests; // by probe
} TestMap;

// What measuring has shown of a definition.
enum {
    SEEN_MARKED = 1, // it is instrumented, so it is known which tests reach it
    SEEN_AT_LOAD = 2,
    SEEN_ONCE = 4, // a second run of the same test did not reach it, as behind a cache
};

// The SEEN_ flags of each definition, by definition_key.
typedef struct {
    Arena *arena;
    Map flags;
} DefinitionFlags;

uint64_t definition_key(const LiveDocument *document, const Definition *definition);
// A statement's key stays the same when other statements are edited.
uint64_t statement_key(uint64_t definition, const Node *statement);
unsigned definition_flags_get(const DefinitionFlags *seen_flags, uint64_t key);
void definition_flags_add(DefinitionFlags *seen_flags, uint64_t key, unsigned flags);

// Takes the session's probes and baseline, which were made in `arena`, and that arena. They replace
// the map's tests of the document `only`, or all when that is NULL. What each reaches is kept.
void test_map_replace(TestMap *map, Arena *arena, Session *session, LiveGraph *graph,
                      const LiveDocument *only);
// A map with no tests, to which that many can be added.
TestMap test_map_new(size_t room);
// The probe is copied.
TestEntry *test_map_add(TestMap *map, LiveGraph *graph, Probe probe);
void test_map_close(TestMap *map);
// Gives the session the map's probes, and a baseline of their last verdicts.
void test_map_restore(const TestMap *map, Arena *arena, Session *session);
// Raises a test's priority, and gives the reason if it does.
void test_map_make_due(TestMap *map, size_t probe, TestPriority priority, const char *why);

// Enters the verdict that the session's baseline has for `probe`. The test is then no longer due.
void test_entry_record(TestEntry *test, const Session *session, size_t probe);
bool test_entry_fails(const TestEntry *test);
bool test_entry_reaches(const TestEntry *test, uint64_t key);
// Sorts `reached`, and drops what it repeats.
void test_entry_sort_reached(TestEntry *test);
// Whether a test has the title of that definition.
bool test_map_is_defined_by(const TestMap *map, size_t probe, const Definition *definition);
SetAsides test_map_set_aside(const TestMap *map, Arena *arena);
// The tests that fail, each with its place in the documents as they are now.
Failures test_map_failures(const TestMap *map, Arena *arena, const LiveTexts *texts);
