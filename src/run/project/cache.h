// A project's first build, kept in the store for the next run of darn.
#pragma once

#include "run/project/build_inputs.h"
#include "run/project/project.h"
#include "store/store.h"

typedef struct {
    StoreKey key; // its kind is NULL when this build cannot be kept
    Str manifest; // a hash of each of the project's files as they are now

    // Set when the entry can be used.
    const char *archive;
    const char *origin; // of the box that packed it; see sandbox/relocate.h
    Str compile_log;    // a build that is up to date does not show it again
    Str reads;          // what else the build depends on; see inputs_list_reads
    size_t witnessed;   // how many test programs the build started
    int64_t made;       // see ProjectState
    Strings changed;    // compiled C files that differ from those that were built
} CacheEntry;

// An entry is used only when nothing that the build read has changed but compiled C files, so that
// the build's own dependencies need not be trusted further than that. `origin` is that of the box
// that will use it, and the entry's log has that box's paths.
CacheEntry cache_look_up(Arena *arena, const Target *target, const char *origin);
// Stores the entry with what the build has read, unless its inputs are in doubt.
bool cache_store(const CacheEntry *entry, const WatchedBuild *build);

// Stores something that holds as long as the project's first build is not made from nothing again.
void cache_keep(const ProjectState *project, const char *name, Strs parts);
// What cache_keep has stored under that name, if it still holds; otherwise nothing.
Strs cache_recall(Arena *arena, const ProjectState *project, const char *name);
