// Changes to the user's own files. They keep modes, owners, links and extended attributes.
#pragma once

#include "base/error.h"

typedef struct {
    const char *path;
    Str before, after;
} FileReplacement;

// Replaces all of the files or none, also when the disk is full or darn is killed meanwhile.
// Refuses when one no longer holds `before`.
MUST_CHECK Error *files_replace(Arena *arena, const FileReplacement *replacements, size_t count);
// Writes a file that the user has named. If that fails, the path holds what it held before.
MUST_CHECK Error *file_save(Arena *arena, const char *path, Str bytes);
// Whether that would work now, for use before a long job. It leaves the path as it was.
MUST_CHECK Error *file_check_savable(Arena *arena, const char *path);
