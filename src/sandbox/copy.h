// A copy of the project, for boxes that cannot have an overlay. It lies in a mirror, a folder that
// stands for "/". There the folders that lead to the project and to the homes are real ones, in
// which commands can make files. All else in those is a link to the original, except that the
// small files of a home are copied.
#pragma once

#include "os/stop.h"
#include "sandbox/hidden_paths.h"

#include <sys/stat.h>

typedef struct {
    const char *from, *to;
    const char *mirror;
    const char *scratch;      // left out of the mirror
    Strings homes;            // HOME and the XDG folders
    Strings writes;           // stay links, so that what is written there is kept
    HiddenPaths hidden;       // what they hide is left out
    uint64_t size;            // on disk, at most
    struct timespec finished; // when a file of the copy was last written by copy_update
} ProjectCopy;

// Creates the copy, or brings it back to what the project holds, rewriting only what differs.
// It links to installed packages and to the folders in .git in place of copying them, and keeps
// links that lead into the project inside the copy, as it does the paths of sandbox/redirect.h.
MUST_CHECK Error *copy_update(ProjectCopy *copy, Arena *arena, const Stop *stop);
// Whether a file of the copy is surely as copy_update wrote it.
bool copy_has_written(const ProjectCopy *copy, const struct stat *file);
// What the link at `path` in the tree `from` must hold to mean the same in the tree `to`. NULL
// when it is not a link.
const char *copy_link_target(Arena *arena, const char *from, const char *to, const char *path);
