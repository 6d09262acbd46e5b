#include "os/descriptor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

// Folders nested deeper are moved to the top before they are removed, so that no depth exhausts
// the stack or the descriptors.
enum { DEEPEST_REMOVAL = 32 };
enum { DEEPEST_FOLDER = 200 }; // that is measured

void descriptor_close(int *descriptor) {
    int saved = errno;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    errno = saved;
}

int descriptor_open_folder(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool descriptor_write(int descriptor, Str bytes) {
    while (bytes.size > 0) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            bytes = str_from(bytes, (size_t)written);
    }
    return true;
}

bool descriptor_copy(int from, int to) {
    enum { PART = 1 << 30 };
    ssize_t moved;
    // The first shares blocks where the file system can, but does not work between two of them.
    while ((moved = copy_file_range(from, NULL, to, NULL, PART, 0)) > 0)
        continue;
    if (moved < 0)
        while ((moved = sendfile(to, from, NULL, PART)) > 0)
            continue;
    return moved == 0;
}

bool descriptor_set_status(int file, const struct stat *status) {
    return fchmod(file, status->st_mode & ACCESSPERMS) == 0 &&
           futimens(file, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
}

void folders_make_above(const char *path) {
    char above[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(above, sizeof above, "%.*s", (int)(slash - path), path);
        mkdir(above, ACCESSPERMS);
    }
}

DescriptorPath descriptor_path(int descriptor) {
    DescriptorPath path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

const char *folder_reader_next(FolderReader *listing) {
    for (;;) {
        if (listing->next == listing->size) {
            long size =
                syscall(SYS_getdents64, listing->folder, listing->entries, sizeof listing->entries);
            if (size <= 0)
                return NULL;
            listing->next = 0;
            listing->size = (size_t)size;
        }
        const char *entry = listing->entries + listing->next;
        unsigned short length;
        memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
        listing->next += length;
        char type = entry[offsetof(struct dirent64, d_type)];
        listing->may_be_folder = type == DT_DIR || type == DT_UNKNOWN;
        const char *name = entry + offsetof(struct dirent64, d_name);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            return name;
    }
}

static uint64_t size_of(int parent, const char *name, int depth) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return 0;
    uint64_t size = MAX((uint64_t)status.st_blocks * 512, LEAST_ENTRY);
    if (!S_ISDIR(status.st_mode) || depth == DEEPEST_FOLDER)
        return size;
    FolderReader listing = {.folder = descriptor_open_folder(parent, name)};
    for (const char *entry; (entry = folder_reader_next(&listing));)
        size += size_of(listing.folder, entry, depth + 1);
    descriptor_close(&listing.folder);
    return size;
}

uint64_t disk_used_by(const char *path) {
    return size_of(AT_FDCWD, path, 0);
}

typedef struct {
    int top;
    size_t moved;
} Removal;

static void remove_entry(Removal *removal, int parent, const char *name, int depth);

static void remove_contents(Removal *removal, int folder, int depth) {
    FolderReader listing = {.folder = folder};
    for (const char *name; (name = folder_reader_next(&listing));)
        remove_entry(removal, folder, name, depth);
}

static void move_to_top(Removal *removal, int parent, const char *name) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    char unique[48];
    snprintf(unique, sizeof unique, ".deep-%ju", (uintmax_t)status.st_ino);
    if (renameat(parent, name, removal->top, unique) == 0)
        removal->moved++;
}

static void remove_entry(Removal *removal, int parent, const char *name, int depth) {
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISDIR(status.st_mode))
        return;
    if ((status.st_mode & S_IRWXU) != S_IRWXU)
        fchmodat(parent, name, S_IRWXU, 0);
    if (depth == DEEPEST_REMOVAL) {
        move_to_top(removal, parent, name);
        return;
    }
    int folder = descriptor_open_folder(parent, name);
    if (folder >= 0) {
        if (depth == 0)
            removal->top = folder;
        remove_contents(removal, folder, depth + 1);
        close(folder);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
}

void descriptor_remove(int folder, const char *name) {
    Removal removal;
    do {
        removal = (Removal){.top = -1};
        remove_entry(&removal, folder, name, 0);
    } while (removal.moved > 0);
}
