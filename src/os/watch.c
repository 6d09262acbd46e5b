// A copy has every folder watched. In an overlay, the first change to any file takes an inode in
// the layers' file system, so only the folders that are already in a layer need watching.
#include "os/watch.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/statfs.h>
#include <unistd.h>

// Writes through mmap show only when the file is closed.
enum { WRITES = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE };

void watch_open(FolderWatch *watch) {
    *watch = (FolderWatch){.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .file_system = -1};
}

void watch_close(FolderWatch *watch) {
    descriptor_close(&watch->events);
}

int watch_add(FolderWatch *watch, const char *folder) {
    int number = inotify_add_watch(watch->events, folder, WRITES | IN_ONLYDIR);
    watch->incomplete |= number < 0 && errno != ENOENT && errno != ENOTDIR;
    return number;
}

static void add_tree(FolderWatch *watch, Arena *arena, const char *folder, const char *guide) {
    FolderReader listing = {.folder = open(guide, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
    if (listing.folder < 0) {
        watch->incomplete |= errno != ENOTDIR && errno != ELOOP && errno != ENOENT;
        return;
    }
    watch_add(watch, folder);
    Strings names = {0};
    for (const char *name; (name = folder_reader_next(&listing));)
        if (listing.may_be_folder)
            array_push(arena, &names, str_terminated(arena, str_of(name)));
    close(listing.folder);
    array_each (name, &names)
        add_tree(watch, arena, path_join(arena, folder, *name), path_join(arena, guide, *name));
}

void watch_add_tree(FolderWatch *watch, const char *folder, const char *guide) {
    Arena *arena = arena_new();
    add_tree(watch, arena, folder, guide);
    arena_free(arena);
}

static bool take_events(FolderWatch *watch) {
    bool written = false;
    char queue[4096];
    ssize_t size;
    while ((size = read(watch->events, queue, sizeof queue)) > 0) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)size; at += sizeof event + event.len) {
            memcpy(&event, queue + at, sizeof event);
            bool is_write = event.mask & (WRITES | IN_Q_OVERFLOW);
            written |= is_write;
            watch->other_events |= is_write && (event.wd < 0 || (event.wd != watch->temporary[0] &&
                                                                 event.wd != watch->temporary[1]));
        }
    }
    // Events that could not be read may be any.
    if (size < 0 && errno != EAGAIN && watch->events >= 0)
        written = watch->other_events = true;
    return written;
}

bool watch_take(FolderWatch *watch) {
    bool written = take_events(watch);
    struct statfs usage;
    if (watch->file_system < 0)
        return written || watch->incomplete;
    if (fstatfs(watch->file_system, &usage) != 0)
        return watch->incomplete = true;
    written |=
        usage.f_bfree != watch->level.free_blocks || usage.f_ffree != watch->level.free_files;
    watch->level = (WatchLevel){usage.f_bfree, usage.f_ffree};
    return written || watch->incomplete;
}
