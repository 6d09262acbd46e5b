// What a box sees of the file system, as the keeper arranges it in its mount namespace.
#pragma once

#include "os/keeper.h"

// Folders in the file system that holds all writes to an overlay box.
#define LAYER_TREE "tree"
#define LAYER_TMP "tmp"
#define LAYER_TEMPORARY "temporary"

typedef struct {
    Namespaces namespaces;
    bool sealed; // the machine's own mounts are read-only
    bool covers_tmp, covers_shm;
    const char *added[5];
    size_t count;
    Veils veils; // those that are mounted
} Mounts;

// Sets up a new keeper's namespaces, if it has any. The ids are darn's, from outside them.
Reply mounts_start(Mounts *mounts, Namespaces namespaces, uid_t user, gid_t group);
// Then makes all read-only but the shelf and what the permits name.
Reply mounts_seal(Mounts *mounts, const Layout *layout);
// Covers the project with an empty layer, and opens the result and the layers' file system.
Reply mounts_add_overlay(Mounts *mounts, const Layout *layout, Descriptors *opened);
Reply mounts_add_copy(Mounts *mounts, const Layout *layout);
// Removes what either of them added.
void mounts_undo(Mounts *mounts);
