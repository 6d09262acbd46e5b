// What the files that implement os/box.h share.
#pragma once

#include "os/box.h"
#include "os/copy.h"
#include "os/keeper.h"
#include "os/watch.h"

// A path that darn has put or deleted. Its memory is reused by the next change to that path.
typedef struct {
    const char *path;
    enum { PUT_NOTHING, PUT_FILE, PUT_DELETION } state;
    Buffer bytes;
} Put;

struct Box {
    Arena *arena;
    const Stop *stop;
    Layout layout;
    bool has_own_memory; // the user has set it, in place of each command's limit
    Confinement confinement;
    Keeper keeper;
    Shared *shared;
    Launch *launch; // in that
    Copy copy;
    int tree;   // the project as the box sees it
    int layers; // the file system below an overlay, or -1
    Array(Put) puts;
    Watch watch;
    bool written;
    size_t kills;    // as box_was_disturbed last saw them
    size_t services; // how many were ever opened
};

// The error for a failed reply, or NULL.
Error *box_error(Arena *arena, Reply reply);
// Makes every put again, in a fresh tree.
MUST_CHECK Error *box_repeat_puts(Box *box, Arena *arena);

// Makes `command` the box's launch. `channel` is NULL, except for a service.
MUST_CHECK Error *launch_fill(Box *box, Arena *arena, const Command *command, const char *channel);
// As box_error, for a reply to that launch.
Error *launch_error(const Box *box, Arena *arena, Reply reply);
