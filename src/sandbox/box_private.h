// What the files that implement sandbox/box.h share.
#pragma once

#include "os/watch.h"
#include "sandbox/backend.h"
#include "sandbox/box.h"
#include "sandbox/copy.h"
#include "sandbox/protocol.h"

// A path that darn has put or deleted. Its memory is reused by the next change to that path.
typedef struct {
    const char *path;
    enum { PUT_NOTHING, PUT_FILE, PUT_DELETION } state;
    Buffer bytes;
} BoxPut;

// The folder of a box in the scratch folder is named by its number, in this many digits, so that
// the paths of all copies have one length.
enum { BOX_NUMBER_DIGITS = 4 };
#define BOX_MIRROR "copy"
#define BOX_SHELF "shelf"
#define BOX_TEMPORARY "tmp"

struct Box {
    Arena *arena;
    const Stop *stop;
    const BoxBackend *backend;
    BoxLayout layout;
    bool has_own_memory; // the user has set it, in place of each command's limit
    bool has_wide_heaps;
    Confinement confinement;
    BoxInit init;
    bool is_starting; // the init process has yet to say that it is confined
    bool is_lost;
    bool is_background;
    int keep_alive; // the Scratch's
    BoxShared *shared;
    BoxLaunch *launch; // in that
    ProjectCopy copy;
    pid_t remover;    // of what an earlier TMPDIR of the copy held, if positive
    Strings settings; // of the environment, which lead commands to the private folders of a copy
    const char *tree_path;
    int tree;   // the project as the box sees it, or -1 until that is made
    int layers; // the file system below an overlay, or -1
    int64_t ready_time;
    Array(BoxPut) puts;
    FolderWatch watch;
    bool written;
    bool can_be_tidied; // the temporary folders were empty, and nothing else is known to be written
    WatchLevel clean;   // when nothing was written
    size_t kills, bound_kills; // as box_take_disturbance last saw them
    size_t services;           // how many were ever opened
};

// Makes the box's tree, unless it has one.
MUST_CHECK Error *box_prepare(Box *box, Arena *arena);
// As init_receive, from the init process or a reaper. It notes when that has been killed.
BoxReply box_receive(Box *box, int socket, Descriptors *received);
// Sends a request to the init process, and waits for its reply. `received` may be NULL.
BoxReply box_ask(Box *box, BoxRequest request, Descriptors *received);
// A failed reply in words.
const char *box_describe(Arena *arena, BoxReply reply);
// The error for a failed reply, or NULL.
Error *box_error(Arena *arena, BoxReply reply);
// Takes the box as it is now for unwritten.
void box_start_watching(Box *box);
// Call it after a change of darn's own to the tree, and box_was_written before it.
void box_overlook_writes(Box *box);
// After a reset: the shelf, which no reset empties, must not be what is too full.
MUST_CHECK Error *box_check_shelf(Box *box, Arena *arena);
// Makes every put again, in a fresh tree.
MUST_CHECK Error *box_repeat_puts(Box *box, Arena *arena);

// Makes `command` the box's launch. `channel` is NULL, except for a service.
MUST_CHECK Error *launch_fill(Box *box, Arena *arena, const Command *command, const char *channel);
// As box_error, for a reply to that launch.
Error *launch_error(const Box *box, Arena *arena, BoxReply reply);
