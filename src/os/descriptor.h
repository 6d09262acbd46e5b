// File descriptors, for src/os and src/sandbox. Nothing here allocates, so it is safe after fork.
#pragma once

#include "base/str.h"

#include <sys/stat.h>

// Closes `*descriptor` unless it is negative, and sets it to -1. Keeps errno.
void descriptor_close(int *descriptor);
// Opens a folder for listing, without following a link. Returns -1 when it cannot.
int descriptor_open_folder(int parent, const char *name);
// Writes all the bytes. False, with errno set, when it cannot.
bool descriptor_write(int descriptor, Str bytes);
// Gives an empty file the bytes of another.
bool descriptor_copy(int from, int to);
// Gives a file the mode and the times in `status`.
bool descriptor_set_status(int file, const struct stat *status);
// Makes those of the folders above `path` that it can.
void folders_make_above(const char *path);

// A path that names what a descriptor of this process refers to.
typedef struct {
    char text[32];
} DescriptorPath;

DescriptorPath descriptor_path(int descriptor);

// Reads the names in an open folder. Start one as `FolderReader listing = {.folder = descriptor}`.
typedef struct {
    int folder;
    size_t next, size;
    bool may_be_folder; // the last name's
    _Alignas(8) char entries[2048];
} FolderReader;

// The next name other than "." and "..", or NULL. It lasts until the next call.
const char *folder_reader_next(FolderReader *listing);

enum { LEAST_ENTRY = 4 << 10 }; // the bytes that a file or folder counts as, however small

// The bytes that a file, or a folder with all in it, takes on disk.
uint64_t disk_used_by(const char *path);
// Removes a file, or a folder with all in it, from an open folder. It follows no link.
void descriptor_remove(int folder, const char *name);
