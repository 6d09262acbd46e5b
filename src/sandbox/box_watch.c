// What the commands of a box have done: their writes, and what has stopped or killed them.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "sandbox/mounts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LEAST_ROOM = 256 << 10 }; // a disk with less counts as full

static const char *layer_path(const Box *box, Arena *arena, const char *name) {
    return format(arena, "%s/%s", descriptor_path(box->layers).text, name);
}

// Removes its files, or with `only_looks` none. Returns whether it is empty now.
static bool empty_temporary(const Box *box, bool only_looks) {
    int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    Listing listing = {.folder = box->confinement.overlay
                                     ? openat(box->layers, LAYER_TEMPORARY, flags)
                                     : open(box->layout.temporary, flags)};
    bool is_empty = listing.folder >= 0;
    // A folder stays: a warm worker may have made it once, and count on it.
    for (const char *name; is_empty && (name = listing_next(&listing));)
        is_empty = !only_looks && unlinkat(listing.folder, name, 0) == 0;
    descriptor_close(&listing.folder);
    return is_empty;
}

void box_start_watching(Box *box) {
    Watch *watch = &box->watch;
    watch->incomplete = false;
    Arena *arena = arena_new();
    bool overlay = box->confinement.overlay;
    const char *temporary =
        overlay ? layer_path(box, arena, LAYER_TEMPORARY) : box->layout.temporary;
    watch->temporary[0] = watch_add(watch, temporary);
    watch->temporary[1] = -1;
    watch_add_tree(watch, temporary, temporary);
    if (overlay) {
        for (size_t i = 0; i < box->layout.private_folders.count; i++) {
            const char *layer = layer_path(box, arena, format(arena, LAYER_PRIVATE, i));
            Strings names = {0};
            if (strcmp(box->layout.private_folders.items[i], "/tmp") == 0 &&
                !folder_list(arena, layer, &names) && names.count == 0)
                watch->temporary[1] = watch_add(watch, layer);
            watch_add_tree(watch, layer, layer);
        }
        watch_add_tree(watch, descriptor_path(box->tree).text, layer_path(box, arena, LAYER_TREE));
    } else {
        watch_add_tree(watch, box->layout.mirror, box->layout.mirror);
    }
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
    Watch *watch = &box->watch;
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
    Incidents *incidents = &box->shared->incidents;
    incidents->attempts.count = 0;
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        incidents->broke[bound] = false;
    incidents->is_heard = true;
}

void box_take_denials(Box *box, Arena *arena, Denials *denials) {
    static const DenialKind kinds[BOUND_COUNT] = {[BOUND_MEMORY] = DENIAL_MEMORY,
                                                  [BOUND_PROCESSES] = DENIAL_PROCESSES,
                                                  [BOUND_DISK] = DENIAL_DISK};
    Incidents *incidents = &box->shared->incidents;
    incidents->is_heard = false;
    for (size_t bound = 0; bound < BOUND_COUNT; bound++)
        if (incidents->broke[bound])
            denials_add(arena, denials, (Denial){kinds[bound], "", "", 1});
    attempts_report(&incidents->attempts, arena, denials);
}

Disturbance box_take_disturbance(Box *box) {
    size_t kills = box->kills;
    size_t culls = box->culls;
    box->kills = box->shared->incidents.kills;
    box->culls = box->shared->incidents.culls;
    return box->culls != culls   ? DISTURBANCE_BOUND
           : box->kills != kills ? DISTURBANCE_KILL
                                 : DISTURBANCE_NONE;
}
