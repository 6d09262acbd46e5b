#include "sandbox/linux/mask.h"

#include "os/descriptor.h"
#include "os/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>

bool mask_can_hide(const HiddenPaths *hidden) {
    array_each (entry, hidden)
        if (!entry->hides && !file_facts(entry->path).is_regular)
            return false;
    return true;
}

static bool copy_shown(const char *path, const char *place) {
    int from = open(path, O_RDONLY | O_CLOEXEC);
    int to =
        from < 0 ? -1 : open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct stat status;
    bool done = to >= 0 && fstat(from, &status) == 0 && descriptor_copy(from, to) &&
                descriptor_set_status(to, &status);
    descriptor_close(&from);
    descriptor_close(&to);
    return done;
}

bool mask_make(const HiddenPaths *hidden, const char *root, const char *opaque) {
    bool done = true;
    for (const HiddenPath *entry = hidden->items; done && entry < hidden->items + hidden->count;
         entry++) {
        char place[PATH_MAX];
        snprintf(place, sizeof place, LAYER_MASK "/%s", path_beneath(root, entry->path));
        folders_make_above(place);
        if (!entry->hides)
            done = copy_shown(entry->path, place);
        else if (hidden_paths_divide(hidden, entry->path))
            done = mkdir(place, ACCESSPERMS) == 0 && setxattr(place, opaque, "y", 1, 0) == 0;
        else
            done = mknod(place, S_IFCHR, 0) == 0; // a whiteout
    }
    return done;
}
