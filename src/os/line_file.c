#include "os/line_file.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 256 << 20 };

// Forked children do not inherit this kind of lock. A file system without locks is no obstacle.
static bool is_taken(int descriptor) {
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
}

Error *line_file_open(Arena *arena, const char *path, bool writes, LineFile *file) {
    int access = writes ? O_RDWR | O_APPEND | O_CREAT : O_RDONLY;
    int descriptor = open(path, access | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, DEFFILEMODE);
    struct stat status;
    Error *error = NULL;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        error = file_error(arena, writes ? "write" : "read", path);
    else if (!S_ISREG(status.st_mode))
        error = error_new(arena, ERROR_INPUT, "name a file, and no folder, pipe or device",
                          "%s is not a regular file", path);
    else if (writes && is_taken(descriptor))
        error = error_new(arena, ERROR_INPUT, "wait for it, or give each run a file of its own",
                          "another darn is writing %s", path);
    if (error)
        descriptor_close(&descriptor);
    else
        *file = (LineFile){path, descriptor, (uint64_t)status.st_size};
    return error;
}

Error *line_file_open_log(Arena *arena, const char *path, LineFile *file) {
    // A pipe that nobody reads then fails, where it would hold up the caller.
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    if (descriptor < 0)
        return file_error(arena, "write", path);
    *file = (LineFile){path, descriptor};
    return NULL;
}

void line_file_close(LineFile *file) {
    if (file->path)
        descriptor_close(&file->descriptor);
    file->path = NULL;
}

Error *line_file_read(Arena *arena, const LineFile *file, uint64_t offset, Str *line) {
    Buffer bytes = {.arena = arena};
    for (const char *end = NULL; !end;) {
        char block[4096];
        ssize_t size = pread(file->descriptor, block, sizeof block, (off_t)(offset + bytes.size));
        if (size == 0)
            break;
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return file_error(arena, "read", file->path);
        if (bytes.size > LONGEST_LINE)
            return error_new(arena, ERROR_INPUT, "check that it is the right file",
                             "%s has a line of over %d bytes", file->path, LONGEST_LINE);
        end = memchr(block, '\n', (size_t)size);
        buffer_add_bytes(&bytes, block, (size_t)(end ? end + 1 - block : size));
    }
    *line = buffer_str(&bytes);
    return NULL;
}

Error *line_file_append(Arena *arena, LineFile *file, Str bytes) {
    if (!descriptor_write(file->descriptor, bytes))
        return file_error(arena, "write", file->path);
    file->size += bytes.size;
    return NULL;
}

Error *line_file_empty(Arena *arena, LineFile *file) {
    if (ftruncate(file->descriptor, 0) != 0)
        return file_error(arena, "write", file->path);
    file->size = 0;
    return NULL;
}

Error *line_file_draft(Arena *arena, const LineFile *file, LineFile *draft) {
    const char *target = NULL;
    TRY(path_resolve(arena, file->path, &target));
    char *path = (char *)path_join(arena, path_folder(arena, target), ".darn-XXXXXX");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return file_error(arena, "write beside", file->path);
    struct stat status;
    if (fstat(file->descriptor, &status) == 0)
        fchmod(descriptor, status.st_mode & ALLPERMS);
    *draft = (LineFile){path, descriptor};
    return NULL;
}

Error *line_file_commit(Arena *arena, const LineFile *draft, const LineFile *file) {
    const char *target = NULL;
    TRY(path_resolve(arena, file->path, &target));
    if (fsync(draft->descriptor) != 0 || rename(draft->path, target) != 0)
        return file_error(arena, "write", file->path);
    return NULL;
}

void line_file_discard(LineFile *draft) {
    if (draft->path)
        unlink(draft->path);
    line_file_close(draft);
}
