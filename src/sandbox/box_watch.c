// What the commands of a box have done: their writes, and what has stopped or killed them.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LEAST_ROOM = 256 << 10 }; // a disk with less counts as full

// Removes its files, or with `only_looks` none. Returns whether it is empty now.
static bool empty_temporary(const Box *box, bool only_looks) {
    FolderReader listing = {.folder = box->backend->open_temporary(box)};
    bool is_empty = listing.folder >= 0;
    // A folder stays: a warm worker may have made it once, and count on it.
    for (const char *name; is_empty && (name = folder_reader_next(&listing));)
        is_empty = !only_looks && unlinkat(listing.folder, name, 0) == 0;
    descriptor_close(&listing.folder);
    return is_empty;
}

void box_start_watching(Box *box) {
    box->watch.incomplete = false;
    box->watch.temporary[1] = -1;
    Arena *arena = arena_new();
    box->backend->watch(box, arena);
    arena_free(arena);
    box->written = false;
    box->can_be_tidied = empty_temporary(box, true);
    box_overlook_writes(box);
}

void box_overlook_writes(Box *box) {
    watch_take(&box->watch);
    box->watch.other_events = false;
    box->clean = box->watch.level;
    box->can_be_tidied &= !box->written;
}

bool box_was_written(Box *box) {
    if (!box->written)
        box->written = watch_take(&box->watch);
    return box->written;
}

void box_accept_writes(Box *box) {
    if (box_was_written(box))
        box_start_watching(box);
}

// In an overlay, a write elsewhere may show only in the room that it still takes.
bool box_tidy(Box *box) {
    if (!box_was_written(box))
        return true;
    FolderWatch *watch = &box->watch;
    if (!box->can_be_tidied || watch->other_events || !empty_temporary(box, false))
        return false;
    watch_take(watch);
    box->written = watch->other_events || watch->incomplete ||
                   memcmp(&watch->level, &box->clean, sizeof box->clean) != 0;
    return !box->written;
}

static bool is_full(const struct statvfs *disk) {
    return (disk->f_blocks > 0 && disk->f_bavail * disk->f_frsize < LEAST_ROOM) ||
           (disk->f_files > 0 && disk->f_favail == 0);
}

bool box_is_full(Box *box) {
    struct statvfs layers;
    return box->shared->incidents.is_overfull ||
           (box->layers >= 0 && fstatvfs(box->layers, &layers) == 0 && is_full(&layers));
}

Error *box_check_disk(const Box *box, Arena *arena) {
    struct statvfs disk;
    if (statvfs(box->layout.shelf, &disk) != 0)
        return NULL;
    disk.f_bavail = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    return is_full(&disk)
               ? error_new(arena, ERROR_MACHINE,
                           "free some space, or set TMPDIR to a folder that has some",
                           "the disk of %s is full", path_folder(arena, box->layout.scratch))
               : NULL;
}

Error *box_check_shelf(Box *box, Arena *arena) {
    if (!atomic_exchange(&box->shared->incidents.is_overfull, false) ||
        disk_used_by(box->layout.shelf) <= box->layout.permits.disk)
        return NULL;
    return error_new(
        arena, ERROR_MACHINE, "raise the bound in darn.yml, as in `allow: {disk: 10 GB}`",
        "the builds and logs of one job take over %zu MB", box->layout.permits.disk >> 20);
}

void box_listen(Box *box) {
    BoxIncidents *incidents = &box->shared->incidents;
    incidents->attempts.count = 0;
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        incidents->broke[bound] = false;
    incidents->records_denials = true;
}

void box_take_denials(Box *box, Arena *arena, Denials *denials) {
    static const DenialKind kinds[BOUND_COUNT] = {[BOUND_MEMORY] = DENIAL_MEMORY,
                                                  [BOUND_PROCESSES] = DENIAL_PROCESSES,
                                                  [BOUND_DISK] = DENIAL_DISK};
    BoxIncidents *incidents = &box->shared->incidents;
    incidents->records_denials = false;
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        if (incidents->broke[bound])
            denials_add(arena, denials, (Denial){kinds[bound], "", "", 1});
    attempts_report(&incidents->attempts, arena, denials);
}

bool box_is_lost(const Box *box) {
    return box->is_lost;
}

Disturbance box_take_disturbance(Box *box) {
    size_t kills = box->kills;
    size_t bound_kills = box->bound_kills;
    box->kills = box->shared->incidents.kills;
    box->bound_kills = box->shared->incidents.bound_kills;
    return box->is_lost                      ? DISTURBANCE_LOSS
           : box->bound_kills != bound_kills ? DISTURBANCE_BOUND
           : box->kills != kills             ? DISTURBANCE_KILL
                                             : DISTURBANCE_NONE;
}
