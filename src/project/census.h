// The files of a project that a person may have changed, to see later which of them have.
#pragma once

#include "base/map.h"
#include "project/config.h"

typedef struct {
    const char *path; // relative to the root; absolute for one outside it
    uint64_t size;
    int64_t modified;
} CensusEntry;

typedef struct {
    Array(CensusEntry) files;
    Strings folders; // absolute
    Map by_path;     // of CensusEntry
} Census;

// Leaves out dependencies, what builds and editors write, and hidden folders. `also` are further
// files, relative to the root.
Census census_take(Arena *arena, const Config *config, Strings also);
// Whether a file of that path, relative to the root, would be counted.
bool census_counts(const char *path);
// The files that were written, made or removed between the two.
Strings census_changes(Arena *arena, const Census *before, const Census *after);

// Whether a file says how the project is built or tested, or holds cases or data for tests.
bool census_is_setting(const Config *config, const char *path);
