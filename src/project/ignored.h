// What git's ignore rules and attributes say of a project's files.
#pragma once

#include "base/map.h"

// Gives each of `paths` that git ignores, or that has the attribute linguist-generated, a reason
// in `reasons`, such as "git ignores it". Paths are relative to `root`. A project that no
// repository tracks is judged by its own .gitignore and .gitattributes files. Without git, no path
// gets a reason.
void ignored_find(Arena *arena, const char *root, Strings paths, Map *reasons);
