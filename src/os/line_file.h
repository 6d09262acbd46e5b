// A user's file of lines, which is read and written a line at a time, however large it is.
#pragma once

#include "base/error.h"

typedef struct {
    const char *path; // NULL when it is closed
    int descriptor;
    uint64_t size;
} LineFile;

// To write, it is created unless it exists, and no other darn may write it meanwhile.
MUST_CHECK Error *line_file_open(Arena *arena, const char *path, bool writes, LineFile *file);
// Opens a file or a pipe to append to, which other processes may do too. A missing file is created,
// for its owner's eyes only.
MUST_CHECK Error *line_file_open_log(Arena *arena, const char *path, LineFile *file);
// Takes a zeroed one.
void line_file_close(LineFile *file);

// The line that starts at `offset`, with its "\n" if it has one.
MUST_CHECK Error *line_file_read(Arena *arena, const LineFile *file, uint64_t offset, Str *line);
MUST_CHECK Error *line_file_append(Arena *arena, LineFile *file, Str bytes);
MUST_CHECK Error *line_file_empty(Arena *arena, LineFile *file);

// Opens an empty file beside `file`, with its mode.
MUST_CHECK Error *line_file_draft(Arena *arena, const LineFile *file, LineFile *draft);
// Puts the draft in the place of `file` in one step. An open `file` goes on to read the old lines.
MUST_CHECK Error *line_file_commit(Arena *arena, const LineFile *draft, const LineFile *file);
// Closes a draft, and removes it unless it was committed. Takes a zeroed one.
void line_file_discard(LineFile *draft);
