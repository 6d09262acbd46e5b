// Running a package's scripts in a box, as npm would.
#pragma once

#include "run/runner.h"

// Where the box has what the user has at the absolute `path`.
const char *npm_path_in_box(Arena *arena, const Target *target, const Box *box, const char *path);

// The arguments that run the user's shell text in a folder. More may follow as "$@".
Strings npm_shell(Arena *arena, const Target *target, const Box *box, const char *folder,
                  const char *text);
