#include "os/file.h"

#include "os/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *remedy_for(int cause) {
    switch (cause) {
    case ENOENT:
    case ENOTDIR:
    case ELOOP: return "check the path";
    case EISDIR: return "name a file, not a folder";
    case EACCES:
    case EPERM:
    case EROFS: return "check its permissions and those of its folder";
    case ENOSPC:
    case EDQUOT: return "free some disk space, or set TMPDIR to a folder that has some";
    case EMFILE: return "raise the limit on open files (ulimit -n), or use fewer jobs";
    default: return "check the file and its disk, then try again";
    }
}

Error *file_error(Arena *arena, const char *verb, const char *path) {
    int cause = errno;
    return error_new(arena, ERROR_INPUT, remedy_for(cause), "cannot %s %s: %s", verb, path,
                     strerror(cause));
}

bool file_exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0;
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

Error *file_too_large(Arena *arena, const char *path, size_t limit) {
    return error_new(arena, ERROR_INPUT, "check that it is the right file, or make it smaller",
                     "%s is larger than the limit of %s", path,
                     limit % (1 << 20) ? format(arena, "%zu bytes", limit)
                                       : format(arena, "%zu MiB", limit >> 20));
}

// The size is only a first guess: pipes and the files of /proc have none.
static Error *read_all(Arena *arena, int file, const char *path, size_t limit, Str *bytes) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return file_error(arena, "read", path);
    size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > limit)
        return file_too_large(arena, path, limit);
    size_t capacity = expected ? expected + 1 : 4096;
    char *data = NEW_ARRAY(arena, char, capacity);
    size_t size = 0;
    for (ssize_t got; (got = read(file, data + size, capacity - size)) != 0;) {
        if (got < 0 && errno != EINTR)
            return file_error(arena, "read", path);
        size += (size_t)MAX(got, 0);
        if (size > limit)
            return file_too_large(arena, path, limit);
        if (size == capacity)
            data = array_grow(arena, data, &capacity, 1);
    }
    data[size] = '\0';
    *bytes = (Str){data, size};
    return NULL;
}

Error *file_read(Arena *arena, const char *path, size_t limit, Str *bytes) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return file_error(arena, "read", path);
    Error *error = read_all(arena, file, path, limit, bytes);
    close(file);
    return error;
}

Str file_text(Arena *arena, const char *folder, const char *path) {
    Str text = {0};
    return file_read(arena, path_join(arena, folder, path), 16 << 20, &text) ? STR("") : text;
}

Strings folder_names(Arena *arena, const char *path) {
    Strings names = {0};
    return folder_list(arena, path, &names) ? (Strings){0} : names;
}

Error *folder_make(Arena *arena, const char *path) {
    if (mkdir(path, 0777) == 0)
        return NULL;
    const char *above = errno == ENOENT ? path_folder(arena, path) : path;
    if (strcmp(above, path) != 0) {
        TRY(folder_make(arena, above));
        if (mkdir(path, 0777) == 0)
            return NULL;
    }
    if (errno == EEXIST && file_is_folder(path))
        return NULL;
    return file_error(arena, "create the folder", path);
}

static bool is_private_folder(const char *path) {
    FileFacts facts = file_facts(path);
    return facts.is_folder && facts.is_own && (facts.mode & ACCESSPERMS) == S_IRWXU;
}

Error *folder_make_private(Arena *arena, const char *path) {
    TRY(folder_make(arena, path_folder(arena, path)));
    if (mkdir(path, S_IRWXU) != 0 && !is_private_folder(path)) {
        file_remove(path);
        if (mkdir(path, S_IRWXU) != 0)
            return file_error(arena, "create the folder", path);
    }
    return NULL;
}

static Error *write_file(Arena *arena, const char *path, Str bytes, mode_t mode) {
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    // A command may have left a link or a pipe in a shelf, or be running the old file.
    if (unlink(path) != 0 && errno != ENOENT)
        return file_error(arena, "write", path);
    int file = open(path, flags, mode);
    if (file < 0 && errno == ENOENT) {
        TRY(folder_make(arena, path_folder(arena, path)));
        file = open(path, flags, mode);
    }
    if (file < 0)
        return file_error(arena, "write", path);
    Error *error = descriptor_write(file, bytes) ? NULL : file_error(arena, "write", path);
    if (close(file) != 0 && !error)
        error = file_error(arena, "write", path);
    return error;
}

Error *file_write(Arena *arena, const char *path, Str bytes) {
    return write_file(arena, path, bytes, DEFFILEMODE);
}

Error *file_write_program(Arena *arena, const char *path, Str bytes) {
    return write_file(arena, path, bytes, ACCESSPERMS);
}

FileFacts file_facts(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return (FileFacts){0};
    return (FileFacts){S_ISREG(status.st_mode),
                       S_ISDIR(status.st_mode),
                       S_ISLNK(status.st_mode),
                       (uint64_t)status.st_size,
                       status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec,
                       status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec,
                       status.st_mode & ALLPERMS,
                       status.st_uid == geteuid()};
}

void file_remove(const char *path) {
    descriptor_remove(AT_FDCWD, path);
}

Error *folder_list(Arena *arena, const char *path, Strings *names) {
    FolderReader listing = {.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (listing.folder < 0)
        return file_error(arena, "list", path);
    *names = (Strings){0};
    for (;;) {
        errno = 0;
        const char *name = folder_reader_next(&listing);
        if (!name)
            break;
        array_push(arena, names, str_terminated(arena, str_of(name)));
    }
    descriptor_close(&listing.folder);
    if (errno != 0)
        return file_error(arena, "list", path);
    strings_sort(*names);
    return NULL;
}
