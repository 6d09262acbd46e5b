// A project's first build, kept in the user's cache folder for the next run of darn.
#pragma once

#include "run/project/project.h"

typedef struct {
    const char *path; // NULL when there is no cache
    Str manifest;     // a hash of each of the project's files as they are now

    // Set when the entry can be used.
    const char *archive;
    Str compile_log, witnessed; // a build that is up to date shows neither again
    Strings changed;            // compiled C files that differ from those that were built
} CacheEntry;

// NULL when there is no cache. It need not exist.
const char *cache_folder(Arena *arena);

// An entry is used only when nothing but compiled C files has changed, so that the build's own
// dependencies need not be trusted further than that.
CacheEntry cache_look_up(Arena *arena, const Target *target);
// Stores the entry, and drops the oldest entries beyond the cache's size. A failure is no error.
void cache_store(const CacheEntry *entry);
