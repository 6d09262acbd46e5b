// darn's own changes to the tree of a box. Commands may have left links anywhere in it, and darn
// is not confined, so each path is walked from the tree's descriptor, one name at a time.
#include "sandbox/box_private.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0644, NEW_FOLDER_MODE = 0755 };

static Error *check_path(Arena *arena, const char *path) {
    bool inside = path[0] != '/' && !str_is_one_of(str_of(path_name(path)), ". ..") &&
                  *path_name(path) != '\0';
    Str rest = str_of(path);
    for (Str part; inside && str_next(&rest, '/', &part);)
        inside = !str_is(part, "..");
    return inside ? NULL
                  : error_new(arena, ERROR_INPUT, "give a path relative to the project, without ..",
                              "%s is not a file inside the project", path);
}

static int open_folder(int parent, const char *name, bool create) {
    int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int folder = openat(parent, name, flags);
    if (folder < 0 && errno == ENOENT && create && mkdirat(parent, name, NEW_FOLDER_MODE) == 0)
        folder = openat(parent, name, flags);
    return folder;
}

// Opens the folder that holds `path`. Unless it may `create` it, a missing one gives -1.
static Error *open_parent(Box *box, Arena *arena, const char *path, bool create, int *parent) {
    *parent = open_folder(box->tree, ".", false);
    Str rest = {path, (size_t)(path_name(path) - path)};
    for (Str name; *parent >= 0 && str_next(&rest, '/', &name);) {
        if (name.size == 0)
            continue;
        int folder = open_folder(*parent, str_terminated(arena, name), create);
        descriptor_close(parent);
        *parent = folder;
        if (folder >= 0)
            watch_add(&box->watch, descriptor_path(folder).text);
    }
    if (*parent >= 0 || (errno == ENOENT && !create))
        return NULL;
    if (errno == ENOTDIR || errno == ELOOP)
        return error_new(arena, ERROR_INPUT, "name the file by its real path in the project",
                         "cannot change %s: a link or a file is in the place of its folder", path);
    return file_error(arena, "change", path);
}

static mode_t mode_for(const Box *box, Arena *arena, const char *path, int parent) {
    struct stat old;
    if ((stat(path_join(arena, box->layout.root, path), &old) == 0 && S_ISREG(old.st_mode)) ||
        (fstatat(parent, path_name(path), &old, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(old.st_mode)))
        return old.st_mode & ACCESSPERMS;
    return NEW_FILE_MODE;
}

static bool create_file(int parent, const char *name, Str bytes, mode_t mode) {
    int file = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    // The kernel's own stamp moves in ticks, and may equal that of a product just built.
    struct timespec times[2];
    clock_gettime(CLOCK_REALTIME, &times[0]);
    times[1] = times[0];
    bool done = file >= 0 && descriptor_write(file, bytes) && fchmod(file, mode) == 0 &&
                futimens(file, times) == 0;
    descriptor_close(&file);
    return done;
}

// Leaves at `path` a file of `bytes`, or else a link to `target`, or else nothing.
static Error *place(Box *box, Arena *arena, const char *path, const Str *bytes,
                    const char *target) {
    int parent;
    TRY(open_parent(box, arena, path, bytes || target, &parent));
    if (parent < 0)
        return NULL;
    const char *name = path_name(path);
    mode_t mode = mode_for(box, arena, path, parent);
    bool done = unlinkat(parent, name, 0) == 0 || errno == ENOENT;
    if (done && bytes)
        done = create_file(parent, name, *bytes, mode);
    else if (done && target)
        done = symlinkat(target, parent, name) == 0;
    descriptor_close(&parent);
    return done ? NULL : file_error(arena, "change", path);
}

// Removes the folders above `path` that the project does not have, while they are empty.
static Error *remove_new_folders(Box *box, Arena *arena, const char *path) {
    while (strchr(path, '/')) {
        path = path_folder(arena, path);
        if (file_exists(path_join(arena, box->layout.root, path)))
            break;
        int parent;
        TRY(open_parent(box, arena, path, false, &parent));
        unlinkat(parent, path_name(path), AT_REMOVEDIR);
        descriptor_close(&parent);
    }
    return NULL;
}

static Error *take_back(Box *box, Arena *arena, const char *path) {
    const char *original = path_join(arena, box->layout.root, path);
    const char *target = copy_link_target(arena, box->layout.root, box_tree(box), path);
    if (target)
        return place(box, arena, path, NULL, target);
    if (!file_exists(original) && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) {
        TRY(place(box, arena, path, NULL, NULL));
        return remove_new_folders(box, arena, path);
    }
    Str bytes;
    TRY(file_read(arena, original, LARGEST_FILE, &bytes));
    return place(box, arena, path, &bytes, NULL);
}

static BoxPut *find_put(Box *box, const char *path) {
    array_each (put, &box->puts)
        if (strcmp(put->path, path) == 0)
            return put;
    array_push(
        box->arena, &box->puts,
        (BoxPut){.path = str_terminated(box->arena, str_of(path)), .bytes.arena = box->arena});
    return &array_last(&box->puts);
}

// What commands wrote before is remembered, and what darn writes now is not.
static Error *change(Box *box, Arena *arena, const char *path, const Str *bytes) {
    TRY(check_path(arena, path));
    TRY(box_prepare(box, arena));
    box_was_written(box);
    Error *error = place(box, arena, path, bytes, NULL);
    box_overlook_writes(box);
    if (error) {
        box->written = true; // the old file may be gone
        box->can_be_tidied = false;
        return error;
    }
    BoxPut *put = find_put(box, path);
    put->state = bytes ? PUT_FILE : PUT_DELETION;
    put->bytes.size = 0;
    if (bytes)
        buffer_add(&put->bytes, *bytes);
    return NULL;
}

Error *box_put(Box *box, Arena *arena, const char *path, Str bytes) {
    return change(box, arena, path, &bytes);
}

Error *box_delete(Box *box, Arena *arena, const char *path) {
    return change(box, arena, path, NULL);
}

Error *box_restore(Box *box, Arena *arena) {
    box_was_written(box);
    Arena *originals = arena_new();
    Error *failure = NULL;
    for (size_t i = box->puts.count; i-- > 0;) {
        BoxPut *put = &box->puts.items[i];
        Error *error = put->state == PUT_NOTHING || box->tree < 0
                           ? NULL
                           : take_back(box, originals, put->path);
        put->state = PUT_NOTHING;
        if (error && !failure)
            failure = error_copy(arena, error);
    }
    arena_free(originals);
    box_overlook_writes(box);
    box->written |= failure != NULL;
    box->can_be_tidied &= !failure;
    return failure;
}

Error *box_repeat_puts(Box *box, Arena *arena) {
    array_each (put, &box->puts) {
        Str bytes = {put->bytes.data, put->bytes.size};
        if (put->state != PUT_NOTHING)
            TRY(place(box, arena, put->path, put->state == PUT_FILE ? &bytes : NULL, NULL));
    }
    return NULL;
}
