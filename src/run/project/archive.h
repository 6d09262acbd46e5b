// What a build has written, as an archive that any box can start from. tar runs in the box, so it
// follows no link out of it.
#pragma once

#include "sandbox/box.h"

typedef struct {
    int64_t since;        // as FileFacts gives times
    bool is_by_content;   // a file whose attributes alone have changed since then is left out
    const char *left_out; // a file that lists paths as in "./main.c", or NULL
} ArchiveChoice;

// Packs the files of the tree that have changed, except for git's and the installed packages.
MUST_CHECK Error *archive_pack(Arena *arena, Box *box, const char *archive, ArchiveChoice choice);
// `origin` is that of the box that packed it; see sandbox/relocate.h. `*is_partial` is set when
// some products cannot serve this box, and are left for the build to make again.
MUST_CHECK Error *archive_unpack(Arena *arena, Box *box, const char *archive, const char *origin,
                                 Strings left_out, bool *is_partial);
