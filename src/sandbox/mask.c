#include "sandbox/mask.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>

bool mask_can_hide(const Veils *veils) {
    array_each (veil, veils)
        if (!veil->hides && !file_facts(veil->path).is_regular)
            return false;
    return true;
}

static bool copy_shown(const char *path, const char *place) {
    int from = open(path, O_RDONLY | O_CLOEXEC);
    int to =
        from < 0 ? -1 : open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat status;
    bool done = to >= 0 && fstat(from, &status) == 0 && descriptor_copy(from, to, &status);
    descriptor_close(&from);
    descriptor_close(&to);
    return done;
}

bool mask_make(const Veils *veils, const char *root, const char *opaque) {
    bool done = true;
    for (const Veil *veil = veils->items; done && veil < veils->items + veils->count; veil++) {
        char place[PATH_MAX];
        snprintf(place, sizeof place, LAYER_MASK "/%s", path_beneath(root, veil->path));
        folders_make_above(place);
        if (!veil->hides)
            done = copy_shown(veil->path, place);
        else if (veils_divide(veils, veil->path))
            done = mkdir(place, ACCESSPERMS) == 0 && setxattr(place, opaque, "y", 1, 0) == 0;
        else
            done = mknod(place, S_IFCHR, 0) == 0; // a whiteout
    }
    return done;
}
