// Every mount of the machine is made read-only, which also stops what Landlock does not: chmod,
// chown and utime. The places that a box may write are then mounted on top.
#include "sandbox/linux/mounts.h"

#include "os/descriptor.h"
#include "os/file.h"
#include "os/kernel.h"
#include "sandbox/linux/mask.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

// The kernel's struct mount_attr, which the C library declares only from glibc 2.36.
typedef struct {
    uint64_t set, clear, propagation, user_namespace;
} MountChange;

enum { READ_ONLY = 1, NO_DEVICES = 4, RECURSIVELY = 0x8000 };

static bool change_mount(const char *path, unsigned flags, MountChange change) {
    return syscall(SYS_mount_setattr, AT_FDCWD, path, flags, &change, sizeof change) == 0;
}

static bool map_to_itself(const char *path, unsigned id) {
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    return kernel_set(path, line);
}

static bool add(Mounts *mounts, const char *source, const char *target, const char *type,
                unsigned long flags, const char *options) {
    assert(mounts->count < COUNT_OF(mounts->added));
    if (mount(source, target, type, flags, options) != 0)
        return false;
    mounts->added[mounts->count++] = target;
    return true;
}

static bool make_writable(const char *path) {
    return mount(path, path, NULL, MS_BIND | MS_REC, NULL) == 0 &&
           change_mount(path, 0, (MountChange){.clear = READ_ONLY});
}

static bool unseal(Mounts *mounts, const char *folder) {
    return !mounts->sealed || (add(mounts, folder, folder, NULL, MS_BIND, NULL) &&
                               change_mount(folder, 0, (MountChange){.clear = READ_ONLY}));
}

BoxReply mounts_start(Mounts *mounts, Namespaces namespaces, uid_t user, gid_t group) {
    *mounts = (Mounts){.namespaces = namespaces};
    if (namespaces == NAMESPACES_NONE)
        return (BoxReply){0};
    if (namespaces == NAMESPACES_USER &&
        !(kernel_set("/proc/self/setgroups", "deny") && map_to_itself("/proc/self/uid_map", user) &&
          map_to_itself("/proc/self/gid_map", group)))
        return reply_failure(INIT_NO_USER);
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return reply_failure(INIT_NO_MOUNTS);
    if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) != 0)
        return reply_failure(INIT_NO_PROC);
    return (BoxReply){0};
}

BoxReply mounts_seal(Mounts *mounts, const BoxLayout *layout) {
    if (mounts->namespaces == NAMESPACES_NONE)
        return (BoxReply){0};
    mounts->sealed = change_mount("/", RECURSIVELY, (MountChange){.set = READ_ONLY});
    if (!mounts->sealed)
        return (BoxReply){0};
    array_each (path, &layout->permits.writes)
        if (!make_writable(*path))
            return reply_failure("mount a path of allow.writes");
    return make_writable(layout->shelf) ? (BoxReply){0} : reply_failure("mount the shelf");
}

// Brings back those of `paths` that an overlay at `folder` has covered. `below` is that folder.
static bool uncover(const char *folder, int below, Strings paths) {
    array_each (path, &paths) {
        const char *rest = path_beneath(folder, *path);
        if (!rest || !*rest)
            continue;
        char source[PATH_MAX];
        snprintf(source, sizeof source, "%s/%s", descriptor_path(below).text, rest);
        if (mount(source, *path, NULL, MS_BIND | MS_REC, NULL) != 0 && errno != ENOENT)
            return false;
    }
    return true;
}

// Covers `target` with an overlay of the folder `lower`, and a new `layer` in the current folder.
static bool cover(Mounts *mounts, const char *target, int lower, const char *layer,
                  bool is_masked) {
    char work[32];
    snprintf(work, sizeof work, "%s-work", layer);
    struct stat status;
    if (fstat(lower, &status) != 0 || mkdir(work, S_IRWXU) != 0 || mkdir(layer, S_IRWXU) != 0)
        return false;
    // The top of an overlay has the owner and mode of its upper layer.
    bool privileged = mounts->namespaces == NAMESPACES_PRIVILEGED;
    if ((privileged && chown(layer, status.st_uid, status.st_gid) != 0) ||
        chmod(layer, status.st_mode & ALLPERMS) != 0)
        return false;
    // Only real root may have redirect_dir, which lets commands rename the project's folders.
    const char *features[] = {"redirect_dir=on", "userxattr"};
    size_t first = privileged ? 0 : 1;
    // A mask has the attributes of the first kind alone.
    for (size_t i = first; i < (is_masked ? first + 1 : COUNT_OF(features)); i++) {
        char options[160];
        snprintf(options, sizeof options, "lowerdir=%s%s,upperdir=%s,workdir=%s,%s",
                 is_masked ? LAYER_MASK ":" : "", descriptor_path(lower).text, layer, work,
                 features[i]);
        if (add(mounts, "overlay", target, "overlay", 0, options)) {
            mounts->covered[mounts->covered_count++] = target;
            return true;
        }
    }
    return false;
}

bool mounts_cover(const Mounts *mounts, const char *path) {
    for (size_t i = 0; i < mounts->covered_count; i++)
        if (path_beneath(mounts->covered[i], path))
            return true;
    return false;
}

// Landlock's right to write in such a folder extends to the scratch folder, which may lie below it,
// so only the seal protects the other boxes' shelves. One that cannot be covered stays read-only.
static bool cover_private_folders(Mounts *mounts, const BoxLayout *layout) {
    const char *scratch = layout->scratch;
    bool done = true;
    for (size_t i = 0; done && mounts->sealed && i < layout->private_folders.count; i++) {
        const char *folder = layout->private_folders.items[i];
        char layer[20];
        snprintf(layer, sizeof layer, LAYER_PRIVATE, i % MOST_PRIVATE_FOLDERS);
        int below = open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        done = !cover(mounts, folder, below, layer, false) ||
               (uncover(folder, below, layout->permits.sockets) &&
                uncover(folder, below, layout->permits.writes) &&
                uncover(folder, below, (Strings){&scratch, 1}));
        descriptor_close(&below);
    }
    return done;
}

static void cover_shm(Mounts *mounts, const BoxLayout *layout) {
    mounts->covers_shm =
        layout->can_cover_shm && add(mounts, "tmpfs", "/dev/shm", "tmpfs", MS_NOSUID | MS_NODEV,
                                     SHARED_MEMORY_MOUNT_OPTIONS);
}

// Makes a file or a folder to mount on, and the folders above it.
static bool make_place(const char *path, bool is_folder) {
    folders_make_above(path);
    return (is_folder ? mkdir(path, S_IRWXU) : mknod(path, S_IFREG, 0)) == 0;
}

// A hidden folder is empty, and a hidden file is a device that may not be opened.
static bool add_hidden_path(const HiddenPath *entry) {
    DescriptorPath source = descriptor_path(entry->source);
    bool is_folder = file_is_folder(source.text);
    if (!entry->hides)
        return make_place(entry->path, is_folder) &&
               mount(source.text, entry->path, NULL, MS_BIND | MS_REC, NULL) == 0;
    return is_folder ? mount("tmpfs", entry->path, "tmpfs", 0, "mode=755") == 0
                     : mount("/dev/null", entry->path, NULL, MS_BIND, NULL) == 0;
}

static BoxReply add_hidden_paths(Mounts *mounts, HiddenPaths hidden) {
    bool done = true;
    array_each (entry, &hidden)
        done = done && (entry->source = open(entry->path, O_PATH | O_CLOEXEC)) >= 0;
    mounts->hidden = (HiddenPaths){hidden.items};
    array_each (entry, &hidden) {
        done = done && add_hidden_path(entry);
        mounts->hidden.count += done;
    }
    array_each (entry, &hidden) {
        done = done && (!entry->hides || !mounts->sealed ||
                        change_mount(entry->path, 0, (MountChange){READ_ONLY | NO_DEVICES}));
        descriptor_close(&entry->source);
    }
    return done ? (BoxReply){0} : reply_failure("hide a path");
}

static bool open_into(Descriptors *opened, const char *folder) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        opened->items[opened->count++] = descriptor;
    return descriptor >= 0;
}

// The layers are mounted at the box's TMPDIR, and then hidden below the real one.
static BoxReply add_layers(Mounts *mounts, const BoxLayout *layout, int project,
                           Descriptors *opened) {
    char options[80];
    snprintf(options, sizeof options, "size=%zu,nr_inodes=%zu,mode=700", layout->permits.disk,
             layout->permits.disk / LEAST_ENTRY);
    if (!add(mounts, "tmpfs", layout->temporary, "tmpfs", MS_NOSUID | MS_NODEV, options) ||
        chdir(layout->temporary) != 0)
        return reply_failure("mount a tmpfs");
    // Before Linux 6.6 the overlay would mount, but fail to recreate a folder that was removed.
    if (mounts->namespaces == NAMESPACES_USER && setxattr(".", "user.darn", "", 0, 0) != 0)
        return reply_failure("keep an overlay's attributes in a tmpfs");
    bool privileged = mounts->namespaces == NAMESPACES_PRIVILEGED;
    if (!mask_make(&layout->hidden_inside, layout->root,
                   privileged ? "trusted.overlay.opaque" : "user.overlay.opaque"))
        return reply_failure("hide a part of the project");
    if (!cover_private_folders(mounts, layout) ||
        !cover(mounts, layout->root, project, LAYER_TREE, layout->hidden_inside.count > 0) ||
        !uncover(layout->root, project, layout->permits.sockets))
        return reply_failure("mount an overlay");
    if (!open_into(opened, layout->root) || !open_into(opened, "."))
        return reply_failure("open the overlay");
    if (mkdir(LAYER_TEMPORARY, S_IRWXU) != 0 ||
        !add(mounts, LAYER_TEMPORARY, layout->temporary, NULL, MS_BIND, NULL))
        return reply_failure("mount a temporary folder");
    cover_shm(mounts, layout);
    return add_hidden_paths(mounts, layout->hidden_outside);
}

BoxReply mounts_add_overlay(Mounts *mounts, const BoxLayout *layout, Descriptors *opened) {
    int project = open(layout->root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (project < 0)
        return reply_failure("open the project");
    BoxReply reply = add_layers(mounts, layout, project, opened);
    close(project);
    return chdir("/") == 0 ? reply : reply_failure("leave the layers");
}

BoxReply mounts_add_copy(Mounts *mounts, const BoxLayout *layout) {
    if (mounts->namespaces == NAMESPACES_NONE)
        return (BoxReply){0};
    if (!unseal(mounts, layout->mirror) || !unseal(mounts, layout->temporary))
        return reply_failure("mount the copy");
    cover_shm(mounts, layout);
    return add_hidden_paths(mounts, layout->hidden);
}

void mounts_undo(Mounts *mounts) {
    while (mounts->hidden.count > 0)
        umount2(mounts->hidden.items[--mounts->hidden.count].path, MNT_DETACH);
    while (mounts->count > 0)
        umount2(mounts->added[--mounts->count], MNT_DETACH);
    mounts->covered_count = 0;
    mounts->covers_shm = false;
}
