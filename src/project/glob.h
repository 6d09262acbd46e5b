// The patterns of `sources`.
#pragma once

#include <stdbool.h>

// Whether `pattern` matches `path` or a folder above it. `*`, `?` and `[a-z]` work within a name,
// and a `**` between slashes stands for any number of folders. A name also matches itself,
// whatever it holds. Both are relative.
bool glob_matches(const char *pattern, const char *path);
