// The kernel's version, and its files in /proc. Nothing here allocates.
#pragma once

#include "base/str.h"

// For the few features that cannot safely be found by trying them.
bool kernel_is_at_least(long major, long minor);
bool kernel_set(const char *path, const char *text);

// Reads a file piece by piece. Close `file` with descriptor_close.
typedef struct {
    int file; // -1 when it could not be opened, which reads as empty
    size_t next, size;
    char bytes[1024];
} KernelFile;

PRINTF_LIKE(2) void kernel_file_open(KernelFile *pieces, const char *pattern, ...);
// The text up to the next `separator`, or NULL at the end. It lasts until the next call. A piece
// that is longer than the buffer comes in parts.
const char *kernel_file_next(KernelFile *pieces, char separator);
// What follows the first `count` words of a line.
const char *words_skip(const char *line, size_t count);
