// Reading and applying unified diffs.
#pragma once

#include "base/error.h"
#include "text/binary.h"
#include "text/source.h"

typedef struct {
    char sign; // ' ', '-' or '+'
    Str text;  // without its "\n"
    bool has_newline;
} HunkLine;

// One "@@" section of a unified diff.
typedef struct {
    const char *place; // its own file and line, for messages
    size_t old_start;  // the lines of the old file that come before it
    size_t old_count;
    Array(HunkLine) lines;
    size_t presumed; // how many of the last were missing, and are taken for blank context
} Hunk;

typedef struct {
    const char *old_path; // relative to the root and inside it; NULL for a new file
    const char *new_path; // NULL for a deleted file
    const char *place;    // its own file and line, for messages
    size_t commit;        // in a series of mails, the number of its own
    bool is_copy;         // the old file stays
    bool changes_mode;
    bool lacks_content; // it only says that a binary file differs
    Array(Hunk) hunks;
    BinaryHunk forward, backward;
} FilePatch;

typedef Array(FilePatch) FilePatches;

// `name` is the diff's own file, for messages. The diff may be coloured, indented or quoted.
MUST_CHECK Error *patch_parse(Arena *arena, const char *name, Str diff, FilePatches *patches);
// A hunk may have moved, but its context must match. A patch that lacks its content leaves the
// bytes as they are, unless it deletes them.
MUST_CHECK Error *patch_apply(Arena *arena, const FilePatch *patch, Str before, Str *after);
