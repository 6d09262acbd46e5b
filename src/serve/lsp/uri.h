// file: URIs and the paths that they name.
#pragma once

#include "base/str.h"

// The absolute path, or NULL when `uri` is NULL, malformed or names no local file.
const char *uri_to_path(Arena *arena, const char *uri);
const char *uri_from_path(Arena *arena, const char *path);
// As uri_to_path, without links. Only the nearest folder that exists is resolved for a new file.
const char *uri_resolve(Arena *arena, const char *uri);
