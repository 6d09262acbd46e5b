// Temporary folders for tests. Including this also includes cmocka. A failure fails the test.
#pragma once

#include "base/error.h"

#include <setjmp.h>

#include <cmocka.h>

// Fails the test, with the error's message, unless `error` is NULL.
#define assert_ok(error) assert_ok_at(error, __FILE__, __LINE__)
void assert_ok_at(const Error *error, const char *file, int line);

// A new, empty folder. The path is absolute and has no links.
const char *folder_new(Arena *arena);
// Writes the file at `path` below `folder`, and the folders above it. Returns its full path.
const char *folder_put(Arena *arena, const char *folder, const char *path, const char *text);
// As folder_put, and each "<<old|>new>>" of the text is one of its two parts.
void folder_put_version(Arena *arena, const char *folder, const char *path, const char *text,
                        bool is_new);
// The text of a file, or NULL when there is none.
const char *folder_get(Arena *arena, const char *folder, const char *path);
void folder_remove(const char *folder);
