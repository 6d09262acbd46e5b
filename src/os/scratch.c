// A sweeper process waits for the end of a socket that darn and the keepers hold, and then removes
// the folder. If the sweeper is killed too, the folder's lock is free, and the next sweeper takes
// it.
#include "os/scratch.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define PREFIX "darn-scratch-"
// Made once the lock is held. A folder without it is new, or not ours.
#define MARKER ".darn-scratch"

static void remove_if_abandoned(int base, const char *name) {
    int folder = openat(base, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        faccessat(folder, MARKER, F_OK, 0) == 0 && flock(folder, LOCK_EX | LOCK_NB) == 0)
        descriptor_remove(base, name);
    descriptor_close(&folder);
}

static _Noreturn void sweep(const char *base, const char *path, int lifeline) {
    Listing listing = {.folder = open(base, O_RDONLY | O_DIRECTORY)};
    for (const char *name; (name = listing_next(&listing));)
        if (str_starts_with(str_of(name), STR(PREFIX)) && strcmp(name, path_name(path)) != 0)
            remove_if_abandoned(listing.folder, name);
    char unused;
    message_receive(lifeline, &unused, 1, NULL);
    file_remove(path);
    _exit(EXIT_SUCCESS);
}

// NULL when `base` will not do. Programs are built and run in the folder.
static const char *create_in(Arena *arena, const char *base, const char *project) {
    struct statvfs disk;
    if (!base || path_resolve(arena, base, &base) || path_beneath(project, base) ||
        statvfs(base, &disk) != 0 || (disk.f_flag & ST_NOEXEC))
        return NULL;
    return mkdtemp((char *)path_join(arena, base, PREFIX "XXXXXX"));
}

static Error *guard(Arena *arena, Scratch *scratch) {
    scratch->lock = open(scratch->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (scratch->lock < 0)
        return file_error(arena, "open", scratch->path);
    // Where there are no locks there is no marker, so that no other darn takes the folder.
    if (flock(scratch->lock, LOCK_EX) == 0)
        TRY(file_write(arena, path_join(arena, scratch->path, MARKER), STR("")));
    const char *base = path_folder(arena, scratch->path);
    int ends[2];
    if (!message_pair(ends))
        return file_error(arena, "guard", scratch->path);
    scratch->lifeline = ends[0];
    int kept[] = {ends[1], scratch->lock};
    scratch->sweeper = process_fork("darn-sweeper", SIGCHLD, kept, COUNT_OF(kept));
    if (scratch->sweeper == 0)
        sweep(base, scratch->path, kept[0]);
    descriptor_close(&ends[1]);
    if (scratch->sweeper < 0)
        return error_new(arena, ERROR_PROJECT, "raise the limit on processes (ulimit -u)",
                         "cannot start a process: %s", strerror(errno));
    return NULL;
}

Error *scratch_open(Arena *arena, const char *project, Scratch *scratch) {
    *scratch = (Scratch){.lock = -1, .lifeline = -1};
    const char *bases[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", getenv("XDG_RUNTIME_DIR"),
                           "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(bases) && !scratch->path; i++)
        scratch->path = create_in(arena, bases[i], project);
    if (!scratch->path)
        return error_new(arena, ERROR_PROJECT,
                         "set TMPDIR to a writable folder outside the project, on a file system "
                         "that is not mounted noexec",
                         "found no place for a scratch folder outside %s", project);
    Error *error = guard(arena, scratch);
    if (error)
        scratch_close(scratch);
    return error;
}

void scratch_close(Scratch *scratch) {
    if (scratch->sweeper > 0) {
        shutdown(scratch->lifeline, SHUT_WR);
        process_wait(scratch->sweeper);
    }
    if (scratch->path)
        file_remove(scratch->path);
    descriptor_close(&scratch->lifeline);
    descriptor_close(&scratch->lock);
    *scratch = (Scratch){.lock = -1, .lifeline = -1};
}
