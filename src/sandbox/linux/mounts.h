// What a box sees of the file system, as the init process arranges it in its mount namespace.
#pragma once

#include "sandbox/linux/init.h"

// Folders in the file system that holds all writes to an overlay box.
#define LAYER_TREE "tree"
#define LAYER_TEMPORARY "temporary"
#define LAYER_PRIVATE "private-%zu" // for each of BoxLayout.private_folders

typedef struct {
    Namespaces namespaces;
    bool sealed; // the machine's own mounts are read-only
    bool covers_shm;
    const char *added[4 + MOST_PRIVATE_FOLDERS];
    size_t count;
    const char *covered[1 + MOST_PRIVATE_FOLDERS]; // with an overlay
    size_t covered_count;
    HiddenPaths hidden; // those that are mounted
} Mounts;

// Whether the path lies beneath an overlay, through which no older socket connects.
bool mounts_cover(const Mounts *mounts, const char *path);
// Sets up a new init process's namespaces, if it has any. The ids are darn's, from outside them.
BoxReply mounts_start(Mounts *mounts, Namespaces namespaces, uid_t user, gid_t group);
// Then makes all read-only but the shelf and what the permits name.
BoxReply mounts_seal(Mounts *mounts, const BoxLayout *layout);
// Covers the project and the private folders with empty layers, and opens the project and the
// layers' file system.
BoxReply mounts_add_overlay(Mounts *mounts, const BoxLayout *layout, Descriptors *opened);
BoxReply mounts_add_copy(Mounts *mounts, const BoxLayout *layout);
// Removes what either of them added.
void mounts_undo(Mounts *mounts);
