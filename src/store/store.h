// What darn remembers between runs: one SQLite database in the user's cache folder.
//
// An entry is a few byte strings under a kind and a key, which is a hash of all that they were made
// from. Any entry may be missing at any time, so no function here reports a failure. Each call
// opens and closes the database, and may be made from any thread and any number of processes.
#pragma once

#include "base/str.h"

typedef struct {
    const char *folder; // NULL when the user has turned the cache off; it need not exist
    uint64_t limit;     // in bytes, for all entries together
} Store;

typedef struct {
    const char *kind; // such as "build"
    uint64_t hash;
} StoreKey;

// The store that DARN_CACHE, XDG_CACHE_HOME or HOME leads to.
Store store_of_user(Arena *arena);
// The path of the database, in a subfolder that only this user can enter. Needs `store.folder`.
const char *store_path(Arena *arena, Store store);

// The parts of an entry, copied into `arena` with a NUL after each. Empty when there is no such
// entry, or it is not as it was written.
Strs store_get(Arena *arena, Store store, StoreKey key);
// Writes or replaces an entry, whole or not at all, and drops the oldest entries beyond the limit.
// An entry that holds a secret, or is itself beyond the limit, is not written.
void store_put(Store store, StoreKey key, Strs parts);
