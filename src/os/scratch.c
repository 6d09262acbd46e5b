// A sweeper process makes the folder, so that it never exists unguarded. The sweeper then waits for
// the end of a socket that darn and the init processes hold, and removes it. If the sweeper is
// killed too, the folder's lock is free, and the next sweeper takes it.
#include "os/scratch.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "darn-scratch-"
// Made once the lock is held. A folder without it is new, or not ours.
#define MARKER ".darn-scratch"

enum { UNMARKED_SECONDS = 60 }; // after which an empty folder is no longer new

typedef struct {
    int cause; // an errno, or 0
    char name[sizeof PREFIX + 6];
} Creation;

static void remove_if_abandoned(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid()) {
        bool is_marked = faccessat(folder, MARKER, F_OK, 0) == 0;
        if (!is_marked && status.st_mtime < time(NULL) - UNMARKED_SECONDS)
            rmdir(path);
        if (is_marked && flock(folder, LOCK_EX | LOCK_NB) == 0) {
            process_end_orphans(path);
            file_remove(path);
        }
    }
    descriptor_close(&folder);
}

static void remove_abandoned(const char *base, const char *own) {
    FolderReader listing = {.folder = open(base, O_RDONLY | O_DIRECTORY)};
    for (const char *name; (name = folder_reader_next(&listing));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", base, name);
        if (str_starts_with(str_of(name), STR(PREFIX)) && strcmp(name, own) != 0)
            remove_if_abandoned(path);
    }
    descriptor_close(&listing.folder);
}

// Returns the lock, or -1.
static int lock_and_mark(const char *path) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    // Where there are no locks there is no marker, so that no other darn takes the folder.
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        return lock;
    int marker = openat(lock, MARKER, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR);
    if (marker < 0)
        descriptor_close(&lock);
    descriptor_close(&marker);
    return lock;
}

static _Noreturn void sweep(const char *base, char *path, int keep_alive) {
    bool is_made = mkdtemp(path);
    int lock = is_made ? lock_and_mark(path) : -1;
    Creation creation = {lock < 0 ? errno : 0};
    snprintf(creation.name, sizeof creation.name, "%s", path_name(path));
    if (message_send(keep_alive, &creation, sizeof creation, (Descriptors){{lock}, lock >= 0}) &&
        lock >= 0) {
        remove_abandoned(base, creation.name);
        // darn sends a byte when it has closed its boxes. A wait that fails must not pass for that.
        char byte;
        ssize_t got;
        while ((got = read(keep_alive, &byte, 1)) < 0 && errno != ECONNRESET)
            continue;
        if (got <= 0)
            process_end_orphans(path);
    }
    if (is_made)
        file_remove(path);
    _exit(EXIT_SUCCESS);
}

static Error *cannot_guard(Arena *arena, int cause) {
    return error_new(
        arena, ERROR_MACHINE, "raise the limits on open files and processes (ulimit -n, -u)",
        "cannot start the process that guards the scratch folder: %s", strerror(cause));
}

// Leaves `scratch->path` NULL when `base` will not do. Programs are built and run in the folder.
static Error *create_in(Arena *arena, const char *base, const char *project, Scratch *scratch) {
    struct statvfs disk;
    if (!base || path_resolve(arena, base, &base) || path_beneath(project, base) ||
        statvfs(base, &disk) != 0 || (disk.f_flag & ST_NOEXEC))
        return NULL;
    char *pattern = (char *)path_join(arena, base, PREFIX "XXXXXX");
    int ends[2];
    if (!message_pair(ends))
        return cannot_guard(arena, errno);
    scratch->keep_alive = ends[0];
    scratch->sweeper = process_fork("darn-sweeper", SIGCHLD, &ends[1], 1);
    if (scratch->sweeper == 0)
        sweep(base, pattern, ends[1]);
    descriptor_close(&ends[1]);
    if (scratch->sweeper < 0)
        return cannot_guard(arena, errno);
    Creation creation;
    Descriptors lock = {0};
    if (!message_receive(scratch->keep_alive, &creation, sizeof creation, &lock))
        return cannot_guard(arena, ESRCH);
    if (creation.cause)
        return NULL;
    scratch->path = path_join(arena, base, creation.name);
    scratch->lock = lock.count ? lock.items[0] : -1;
    return lock.count ? NULL : cannot_guard(arena, EMFILE);
}

Error *scratch_open(Arena *arena, const char *project, Scratch *scratch) {
    *scratch = (Scratch){.lock = -1, .keep_alive = -1};
    const char *bases[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", getenv("XDG_RUNTIME_DIR"),
                           "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        Error *error = create_in(arena, bases[i], project, scratch);
        if (scratch->path && !error)
            return NULL;
        scratch_close(scratch);
        TRY(error);
    }
    return error_new(arena, ERROR_MACHINE,
                     "set TMPDIR to a writable folder outside the project, on a file system that "
                     "has room and is not mounted noexec",
                     "found no place for a scratch folder outside %s", project);
}

void scratch_close(Scratch *scratch) {
    if (scratch->sweeper > 0) {
        if (!message_send(scratch->keep_alive, "", 1, (Descriptors){0}))
            shutdown(scratch->keep_alive, SHUT_WR);
        process_wait(scratch->sweeper);
    }
    if (scratch->path)
        file_remove(scratch->path);
    descriptor_close(&scratch->keep_alive);
    descriptor_close(&scratch->lock);
    *scratch = (Scratch){.lock = -1, .keep_alive = -1};
}
