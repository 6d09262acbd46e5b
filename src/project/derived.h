// Telling the files that a tool has made, where an edit would not last.
#pragma once

#include "base/map.h"

// Gives each such file among `paths` a reason in `reasons`, such as "it has a source map". Paths
// are relative to `root`.
void derived_find(Arena *arena, const char *root, Strings paths, Map *reasons);
