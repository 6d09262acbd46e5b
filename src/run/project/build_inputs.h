// What a build depends on, as hashes: the project's files, and the files elsewhere that it was
// seen to look at.
#pragma once

#include "base/map.h"
#include "run/environment.h"

// A list of files is text. Each entry is a hash in hexadecimal, a name and a NUL.
enum { INPUT_HASH_DIGITS = 16 };

// Lists the project's files. False when there are too many.
bool inputs_list_project(Arena *arena, const char *root, Str *list);

typedef struct {
    const char *root;
    const char *scratch; // darn's own files
    const char *reads;   // the file of runtime/c/reads.h
    int64_t started;     // when the build began, as FileFacts.changed gives it
    const char *origin;  // of its box; see sandbox/relocate.h
} WatchedBuild;

// Adds to `list` what the build looked at and inputs_list_project does not cover, and the C files
// that more than the compiler read. False when some of that is unknown, or has changed since the
// build began.
bool inputs_list_reads(Arena *arena, const WatchedBuild *build, Str *list);
// Whether all in such a list is as it was.
bool inputs_are_unchanged(Str list);
