// What a box sees of the file system, as the keeper arranges it in its mount namespace.
#pragma once

#include "sandbox/init.h"

// Folders in the file system that holds all writes to an overlay box.
#define LAYER_TREE "tree"
#define LAYER_TEMPORARY "temporary"
#define LAYER_PRIVATE "private-%zu" // for each of Layout.private_folders

typedef struct {
    Namespaces namespaces;
    bool sealed; // the machine's own mounts are read-only
    bool covers_shm;
    const char *added[4 + MOST_PRIVATE_FOLDERS];
    size_t count;
    const char *covered[1 + MOST_PRIVATE_FOLDERS]; // with an overlay
    size_t covered_count;
    Veils veils; // those that are mounted
} Mounts;

// Whether the path lies beneath an overlay, through which no older socket connects.
bool mounts_cover(const Mounts *mounts, const char *path);
// Sets up a new keeper's namespaces, if it has any. The ids are darn's, from outside them.
Reply mounts_start(Mounts *mounts, Namespaces namespaces, uid_t user, gid_t group);
// Then makes all read-only but the shelf and what the permits name.
Reply mounts_seal(Mounts *mounts, const Layout *layout);
// Covers the project and the private folders with empty layers, and opens the project and the
// layers' file system.
Reply mounts_add_overlay(Mounts *mounts, const Layout *layout, Descriptors *opened);
Reply mounts_add_copy(Mounts *mounts, const Layout *layout);
// Removes what either of them added.
void mounts_undo(Mounts *mounts);
