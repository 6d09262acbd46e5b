// The project's own path leads out of a copy, to the user's files, which have none of darn's edits.
// Where a configure step or the user's shell has recorded that path, a copy gets its own instead.
#pragma once

#include "base/str.h"

// `text` with `tree` in place of each `root` that starts a path. It is `text` itself when there is
// none.
Str redirect_text(Arena *arena, Str text, const char *root, const char *tree);
// Whether a file is one from which build tools take paths. `siblings` are the sorted names of its
// folder.
bool redirect_applies_to(const char *name, Strings siblings);
