// Notices writes to the folders of a box, with a check that is cheap enough to follow every trial.
#pragma once

#include "base/str.h"

typedef struct {
    uint64_t free_blocks, free_files;
} WatchLevel;

typedef struct {
    int events;        // inotify, or -1
    int file_system;   // one that holds nothing but the box's writes, or -1; not owned
    WatchLevel level;  // what was free in that file system at the last check
    int temporary[2];  // watches whose events do not set `other_events`
    bool other_events; // another watch has seen a write; the owner clears this
    bool incomplete;   // the kernel refused to watch a folder
} FolderWatch;

void watch_open(FolderWatch *watch);
void watch_close(FolderWatch *watch);

// Watches the entries of one folder. Returns the number of that watch, or -1.
int watch_add(FolderWatch *watch, const char *folder);
// Watches `folder`, and those of its descendants that `guide` also has.
void watch_add_tree(FolderWatch *watch, const char *folder, const char *guide);
// Whether anything was written since the last call. Where that cannot be known, it says yes.
bool watch_take(FolderWatch *watch);
