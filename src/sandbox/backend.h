// A back end gives a box its init process and its view of the project. box_open takes the first one
// in sandbox/box.c that the machine and the project allow. For another system, write one whose init
// process serves sandbox/protocol.h.
#pragma once

#include "sandbox/box.h"

typedef struct {
    // Starts the box's init process unless an earlier back end has, fills in its Confinement, and
    // makes its first tree. Where the machine or the project rules this back end out, it sets
    // `*refusal` to the reason, in the box's arena. For a box that is like another, it only starts
    // the process, and does not wait for it.
    Error *(*open)(Box *box, Arena *arena, const BoxOptions *options, const char **refusal);
    // Starts an init process like the one that the box had, and does not wait for it.
    Error *(*restart)(Box *box, Arena *arena);
    // Opens `box->tree` as a view of the project in which nothing has been written.
    Error *(*make_tree)(Box *box, Arena *arena);
    // Adds each folder in which commands can write to `box->watch`.
    void (*watch)(Box *box, Arena *arena);
    // Opens the folder that is TMPDIR to commands. The caller closes it.
    int (*open_temporary)(const Box *box);
    // Opens a folder that has, at the same path, each name in the tree that a command may have
    // changed. The caller closes it.
    int (*open_changes)(const Box *box);
} BoxBackend;

// An overlay at the project's own path, in namespaces.
extern const BoxBackend linux_overlay_backend;
// A copy in the scratch folder, in namespaces if there are any.
extern const BoxBackend linux_copy_backend;
