// What the text of a project says of its tests, before any has run. Only the files that hold a name
// of interest are outlined, so a large project costs little.
#pragma once

#include "project/changeset.h"
#include "run/test_choice.h"

typedef struct TestSource TestSource;

// Start one as `TestSources sources = {arena, root}`.
typedef struct {
    Arena *arena;
    const char *root;
    bool is_listed;
    Array(TestSource *) files;
    Map by_path;
    Map users; // of each name
} TestSources;

// The bytes of all test files.
uint64_t test_sources_size(TestSources *sources);
// The tests that were added or changed, and then the test files that changed elsewhere.
TestNames test_sources_changed(TestSources *sources, FileChanges changes);
// The tests that name a changed definition, or one that names it, and so on. The closest go first,
// and the changed definitions take turns. Whole files follow them.
TestNames test_sources_reaching(TestSources *sources, FileChanges changes);
// The other tests of a test's file, the nearest first, without those that seem slow.
TestNames test_sources_neighbours(TestSources *sources, TestName test);

// The same tests by their distance from the place before that at `start`.
TestNames test_names_outwards(Arena *arena, TestNames tests, size_t start);
