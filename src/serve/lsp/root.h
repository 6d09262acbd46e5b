// Which project a file belongs to. All paths are absolute and have no links.
#pragma once

#include "base/str.h"

bool root_is_config(const char *path);
// The darn.yml in `folder`, or NULL.
const char *root_config(Arena *arena, const char *folder);
// Whether a change to this file, which is relative to a root, can be expected to matter to tests.
bool root_is_watched(Arena *arena, const char *path);
// A glob pattern for the names of those files.
const char *root_watch_pattern(Arena *arena);

// The folder that `darn fix` would be run in to repair `path`, or NULL when darn keeps away from
// it. `folders` are those of the editor's workspace, and no root lies outside them, if it has any.
const char *root_find(Arena *arena, Strings folders, const char *path);
