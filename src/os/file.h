// Files and folders, as darn itself reads and writes them. Errors are ERROR_INPUT and name the
// path.
#pragma once

#include "base/error.h"

// Where programs are searched for when PATH is not set.
#define DEFAULT_PATH "/usr/local/bin:/usr/bin:/bin"

// "cannot VERB PATH", with the cause in errno and a remedy for it.
__attribute__((returns_nonnull)) Error *file_error(Arena *arena, const char *verb,
                                                   const char *path);

bool file_exists(const char *path);
bool file_is_folder(const char *path);

// All zero when there is nothing at the path. A link is not followed.
typedef struct {
    bool is_regular, is_folder, is_link;
    uint64_t size;
    int64_t modified; // in nanoseconds
    int64_t changed;  // when its content or its attributes last did, which no program can set back
    uint32_t mode;    // its permissions
    bool is_own;      // it belongs to this user
} FileFacts;

FileFacts file_facts(const char *path);

Error *file_too_large(Arena *arena, const char *path, size_t limit);
// Reads a whole file; a NUL follows its bytes. Refuses one of more than `limit` bytes.
MUST_CHECK Error *file_read(Arena *arena, const char *path, size_t limit, Str *bytes);
// The bytes of a file in a folder, followed by a NUL; "" when it is over 16 MiB or cannot be read.
Str file_text(Arena *arena, const char *folder, const char *path);
// Creates or overwrites a file of darn's own, and the folders above it.
MUST_CHECK Error *file_write(Arena *arena, const char *path, Str bytes);
// Creates or overwrites a file of darn's own that may be run, and the folders above it.
MUST_CHECK Error *file_write_program(Arena *arena, const char *path, Str bytes);
// Removes a file, or a folder with all in it, and follows no link.
void file_remove(const char *path);

// Creates a folder, and those above it, unless it exists.
MUST_CHECK Error *folder_make(Arena *arena, const char *path);
// Makes sure of a folder of darn's own that only this user can enter. Anything else at that path is
// removed first, since what it holds cannot be trusted.
MUST_CHECK Error *folder_make_private(Arena *arena, const char *path);
// The names in a folder, without "." and "..", sorted by strcmp.
MUST_CHECK Error *folder_list(Arena *arena, const char *path, Strings *names);
// The names that folder_list gives; none when the folder cannot be listed.
Strings folder_names(Arena *arena, const char *path);

// The absolute path of something that exists, with no links in it.
MUST_CHECK Error *path_resolve(Arena *arena, const char *path, const char **resolved);
// An absolute path with no links and no dots in it, of which only the start need exist.
const char *path_resolve_start(Arena *arena, const char *path);
// `path` itself when it is absolute.
const char *path_join(Arena *arena, const char *folder, const char *path);
const char *path_folder(Arena *arena, const char *path);
const char *path_name(const char *path);
// With its dot; "" when there is none.
const char *path_extension(const char *path);
// `extensions` has spaces between them, as in ".c .h".
bool path_has_extension(const char *path, const char *extensions);
// Joins a path to an absolute folder, without "." and "..". It follows no link, and neither need
// exist.
const char *path_without_dots(Arena *arena, const char *folder, const char *path);
// Where `name` exists in the absolute `folder` or in the nearest folder above it, or NULL.
const char *path_find_above(Arena *arena, const char *folder, const char *name);
// What follows `folder` in `path` ("" for the folder itself), or NULL when it is not beneath it.
const char *path_beneath(const char *folder, const char *path);
// What follows `folder` in `path`, or all of a `path` that is not beneath it.
const char *path_relative(const char *folder, const char *path);
// Whether a folder on the way to a file has one of `names`, which has spaces between them.
bool path_has_folder(const char *path, const char *names);
bool path_beneath_any(Strings folders, const char *path);
// The absolute path of a program, searched for on PATH unless it has a slash, or NULL.
const char *path_find_program(Arena *arena, const char *name);
