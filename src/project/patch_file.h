// Reading a patch from a file, a pipe or stdin, and out of the mail that it may have come in.
#pragma once

#include "os/stop.h"

typedef struct {
    const char *name; // for messages
    Str text;
} PatchFile;

// `operand` is a path relative to `folder`, or "-" for stdin. `root` is the project's. `stop` may
// be NULL.
MUST_CHECK Error *patch_file_read(Arena *arena, const char *root, const Stop *stop,
                                  const char *folder, const char *operand, PatchFile *file);
