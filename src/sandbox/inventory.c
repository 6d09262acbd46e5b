// The back end knows which names can have changed, and those guide the walk. No
// link is followed, since a command may have left one anywhere.
#include "sandbox/inventory.h"

#include "os/descriptor.h"
#include "sandbox/box_private.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_BYTES = 256 << 10, DEEPEST = 40 };

typedef struct {
    uint64_t mode, inode, size, changed; // all 0 for a name that an overlay hides
} Stamp;

typedef struct {
    Arena *arena;
    const Inventory *before; // NULL when nothing is compared
    Inventory now;
    Writes writes;
} Walk;

static Str content_of(Arena *arena, int folder, const char *name, const Stamp *stamp) {
    size_t size = S_ISDIR(stamp->mode) ? 0 : MIN(stamp->size, KEPT_BYTES);
    char *bytes = arena_alloc(arena, size + 1, 1);
    int file = S_ISREG(stamp->mode) ? openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1;
    ssize_t got = file >= 0 ? read(file, bytes, size) : readlinkat(folder, name, bytes, size);
    descriptor_close(&file);
    return (Str){stamp->mode ? bytes : NULL, (size_t)MAX(got, 0)};
}

static Stamp stamp_of(int folder, const char *name) {
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return (Stamp){0};
    if (S_ISDIR(status.st_mode))
        return (Stamp){S_IFDIR};
    return (Stamp){status.st_mode, status.st_ino, (uint64_t)status.st_size,
                   (uint64_t)status.st_ctim.tv_sec * 1000000000U +
                       (uint64_t)status.st_ctim.tv_nsec};
}

// Closes both descriptors.
static void walk_folder(Walk *walk, int folder, int guide, const char *prefix, size_t depth) {
    Arena *arena = walk->arena;
    FolderReader listing = {.folder = guide};
    for (const char *name; folder >= 0 && guide >= 0 && (name = folder_reader_next(&listing));) {
        if (str_is_one_of(str_of(name), ".git node_modules __pycache__"))
            continue;
        Stamp stamp = stamp_of(folder, name);
        const char *path = format(arena, "%s%s%s", prefix, name, S_ISDIR(stamp.mode) ? "/" : "");
        const Stamp *known = walk->before ? map_get(&walk->before->stamps, str_of(path)) : NULL;
        array_push(arena, &walk->now.paths, path);
        map_put(arena, &walk->now.stamps, str_of(path), arena_copy(arena, &stamp, sizeof stamp));
        if (walk->before && (!known || memcmp(known, &stamp, sizeof stamp) != 0))
            array_push(arena, &walk->writes,
                       (Written){path, content_of(arena, folder, name, &stamp)});
        if (S_ISDIR(stamp.mode) && depth < DEEPEST)
            walk_folder(walk, descriptor_open_folder(folder, name),
                        descriptor_open_folder(guide, name), path, depth + 1);
    }
    descriptor_close(&folder);
    descriptor_close(&guide);
}

static Walk walk_tree(const Box *box, Arena *arena, const Inventory *before) {
    Walk walk = {arena, before};
    walk_folder(&walk, descriptor_open_folder(box->tree, "."), box->backend->open_changes(box), "",
                0);
    return walk;
}

// A box that cannot make its tree runs no command either, and says why then.
Inventory inventory_take(Box *box, Arena *arena) {
    return box_prepare(box, arena) ? (Inventory){0} : walk_tree(box, arena, NULL).now;
}

static int by_path(const void *a, const void *b) {
    return strcmp(((const Written *)a)->path, ((const Written *)b)->path);
}

// A folder of the project enters the upper layer as soon as anything in it is written.
static bool is_projects_folder(const Box *box, Arena *arena, const Written *written) {
    struct stat status;
    return written->bytes.data && str_ends_with(str_of(written->path), STR("/")) &&
           stat(format(arena, "%s/%s", box->layout.root, written->path), &status) == 0;
}

Writes inventory_writes(const Box *box, Arena *arena, const Inventory *before) {
    Walk walk = walk_tree(box, arena, before);
    Writes writes = {0};
    array_each (written, &walk.writes)
        if (!is_projects_folder(box, arena, written))
            array_push(arena, &writes, *written);
    array_each (path, &before->paths)
        if (!map_get(&walk.now.stamps, str_of(*path)))
            array_push(arena, &writes, (Written){*path});
    array_sort(&writes, by_path);
    return writes;
}
