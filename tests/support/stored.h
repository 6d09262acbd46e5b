// Looking into a store from outside. A failure fails the test.
#pragma once

#include "store/store.h"

// Runs one statement on the store's database. Returns the first number of its first row, or 0.
int stored_query(Store store, const char *sql);
// How many entries of a kind the store holds; 0 when it has no database.
int stored_entries(Store store, const char *kind);
