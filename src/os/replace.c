// The work is done by a process of its own, which no signal to darn or its terminal reaches. It
// first writes each new file beside the old one, and then renames them all. A file that would lose
// something that way, such as a hard link, is overwritten in place.
#include "os/replace.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct {
    FileReplacement what;
    const char *target; // with no links
    struct stat status; // when it held `before`
    char *draft;
    bool has_draft, is_touched;
    int file; // what is, or will be, at `target`; open for writing
} FileStep;

typedef Array(FileStep) FileSteps;

typedef struct {
    size_t failed; // the step, or SIZE_MAX
    int cause;     // an errno; 0 when the file has changed
    size_t stuck;  // a step that could not be undone, or SIZE_MAX
} ReplaceResult;

static bool copy_attributes(const char *from, int to) {
    static char names[XATTR_LIST_MAX];
    static char value[XATTR_SIZE_MAX];
    fremovexattr(to, "system.posix_acl_access"); // inherited from the folder
    ssize_t size = listxattr(from, names, sizeof names);
    for (ssize_t at = 0; at < size; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t got = getxattr(from, names + at, value, sizeof value);
        if (got < 0 || fsetxattr(to, names + at, value, (size_t)got, 0) != 0)
            return false;
    }
    return size >= 0 || errno == ENOTSUP;
}

static void drop_draft(FileStep *step) {
    int cause = errno;
    if (step->has_draft && unlink(step->draft) != 0)
        unlink(step->draft);
    step->has_draft = false;
    errno = cause;
}

static bool write_draft(FileStep *step) {
    const struct stat *old = &step->status;
    step->file = mkostemp(step->draft, O_CLOEXEC);
    step->has_draft = step->file >= 0;
    return step->has_draft && fchown(step->file, old->st_uid, old->st_gid) == 0 &&
           descriptor_write(step->file, step->what.after) &&
           copy_attributes(step->target, step->file) &&
           fchmod(step->file, old->st_mode & ALLPERMS) == 0 && fsync(step->file) == 0;
}

static bool open_in_place(FileStep *step) {
    drop_draft(step);
    descriptor_close(&step->file);
    step->file = open(step->target, O_WRONLY | O_CLOEXEC);
    return step->file >= 0;
}

// A closed folder, another's file, an attribute that cannot be set, or a file that is a mount.
static bool forbids_renaming(int cause) {
    return cause == EACCES || cause == EPERM || cause == EINVAL || cause == EBUSY ||
           cause == EROFS || cause == ENOTSUP;
}

static bool prepare(FileStep *step) {
    if (step->status.st_nlink > 1)
        return open_in_place(step);
    return write_draft(step) || (forbids_renaming(errno) && open_in_place(step));
}

// The user may have saved the file while the drafts were written.
static bool is_unchanged(FileStep *step) {
    struct stat now;
    const struct stat *then = &step->status;
    errno = 0;
    return stat(step->target, &now) == 0 && now.st_ino == then->st_ino &&
           now.st_size == then->st_size &&
           memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) == 0;
}

static bool overwrite(int file, Str bytes) {
    return lseek(file, 0, SEEK_SET) == 0 && descriptor_write(file, bytes) &&
           ftruncate(file, (off_t)bytes.size) == 0 && fsync(file) == 0;
}

static bool write_in_place(FileStep *step) {
    if (step->has_draft)
        return true;
    step->is_touched = true;
    return overwrite(step->file, step->what.after);
}

static bool rename_draft(FileStep *step) {
    if (!step->has_draft)
        return true;
    if (rename(step->draft, step->target) != 0)
        return forbids_renaming(errno) && open_in_place(step) && write_in_place(step);
    step->has_draft = false;
    step->is_touched = true;
    return true;
}

static ReplaceResult perform(FileSteps steps) {
    // What is most likely to fail comes first.
    static bool (*const stages[])(FileStep *) = {prepare, is_unchanged, write_in_place,
                                                 rename_draft};
    ReplaceResult result = {SIZE_MAX, .stuck = SIZE_MAX};
    for (size_t stage = 0; stage < COUNT_OF(stages); stage++)
        for (size_t i = 0; i < steps.count && result.failed == SIZE_MAX; i++)
            if (!stages[stage](&steps.items[i]))
                result = (ReplaceResult){i, errno, SIZE_MAX};
    // With the drafts gone, the old bytes fit again even on a full disk.
    array_each (step, &steps)
        drop_draft(step);
    for (size_t i = steps.count; result.failed != SIZE_MAX && i-- > 0;)
        if (steps.items[i].is_touched &&
            !overwrite(steps.items[i].file, steps.items[i].what.before))
            result.stuck = i;
    return result;
}

static Error *has_changed(Arena *arena, const char *path) {
    return error_new(arena, ERROR_INPUT, "run darn again on the file as it is now",
                     "%s has changed since darn read it, so nothing was written", path);
}

static Error *plan(Arena *arena, const FileReplacement *replacement, FileStep *step) {
    *step = (FileStep){*replacement, .file = -1};
    TRY(path_resolve(arena, replacement->path, &step->target));
    if (stat(step->target, &step->status) != 0)
        return file_error(arena, "read", replacement->path);
    Str found = {0};
    bool fits =
        S_ISREG(step->status.st_mode) && (size_t)step->status.st_size == replacement->before.size;
    if (fits)
        TRY(file_read(arena, step->target, SIZE_MAX, &found));
    if (!fits || !str_equal(found, replacement->before))
        return has_changed(arena, replacement->path);
    step->draft = (char *)path_join(arena, path_folder(arena, step->target), ".darn-XXXXXX");
    return NULL;
}

static Error *error_of(Arena *arena, FileSteps steps, ReplaceResult result) {
    if (result.failed == SIZE_MAX)
        return NULL;
    const char *path = steps.items[result.failed].what.path;
    errno = result.cause;
    Error *error = result.cause ? file_error(arena, "write", path) : has_changed(arena, path);
    if (result.cause == ENOSPC || result.cause == EDQUOT)
        error->hint = "free some space on that disk";
    if (result.stuck != SIZE_MAX)
        error->message = format(arena, "%s; %s could not be put back", error->message,
                                steps.items[result.stuck].what.path);
    return error;
}

Error *files_replace(Arena *arena, const FileReplacement *replacements, size_t count) {
    FileSteps steps = {NEW_ARRAY(arena, FileStep, count), count};
    for (size_t i = 0; i < count; i++)
        TRY(plan(arena, &replacements[i], &steps.items[i]));
    if (count == 0)
        return NULL;
    // Memory carries the result, so that nothing can fail once the files are replaced.
    ReplaceResult *result = process_share(sizeof *result);
    if (!result)
        return file_error(arena, "write", replacements->path);
    *result = (ReplaceResult){0, EINTR, SIZE_MAX};
    pid_t writer = process_fork("darn-writer", SIGCHLD, NULL, 0);
    if (writer == 0) {
        result->stuck = 0;
        *result = perform(steps);
        _exit(EXIT_SUCCESS);
    }
    if (writer < 0)
        result->cause = errno;
    else
        process_wait(writer);
    Error *error = error_of(arena, steps, *result);
    process_unshare(result, sizeof *result);
    return error;
}

Error *file_save(Arena *arena, const char *path, Str bytes) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISREG(status.st_mode)) {
        FileReplacement replacement = {path, .after = bytes};
        TRY(file_read(arena, path, SIZE_MAX, &replacement.before));
        return files_replace(arena, &replacement, 1);
    }
    // What exists is a pipe or a device, which must not be replaced.
    int file =
        open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (exists ? 0 : O_CREAT | O_EXCL), DEFFILEMODE);
    Error *error =
        file >= 0 && descriptor_write(file, bytes) ? NULL : file_error(arena, "write", path);
    if (error && file >= 0 && !exists)
        unlink(path);
    descriptor_close(&file);
    return error;
}

Error *file_check_savable(Arena *arena, const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    // To open a pipe would wait for its reader, and to close it would end it.
    if (exists && S_ISFIFO(status.st_mode))
        return access(path, W_OK) == 0 ? NULL : file_error(arena, "write", path);
    int file =
        open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (exists ? 0 : O_CREAT | O_EXCL), DEFFILEMODE);
    Error *error = file >= 0 ? NULL : file_error(arena, "write", path);
    if (file >= 0 && !exists)
        unlink(path);
    descriptor_close(&file);
    return error;
}
