// Making what one box has found or built mean the same in another. Overlays all have the project's
// own path, so for them nothing here changes anything. Each copy has another, but all are of one
// length, so that one can be written over another even in a program.
#pragma once

#include "sandbox/box.h"

// The folder that stands for "/" in a copy, and with which its tree's path starts; "" for an
// overlay.
const char *relocate_origin(const Box *box);
// The temporary folder that holds an origin's workspace; "" for an overlay's.
const char *relocate_base(Arena *arena, const char *origin);
// `text` with this box's origin and TMPDIR in place of those of any other box. It is `text`
// itself when it has none.
Str relocate_text(const Box *box, Arena *arena, Str text);
// What follows the tree of any box of the workspace in `path`, or NULL.
const char *relocate_inside(const Box *box, Arena *arena, const char *path);

// Makes the files that commands have written in the tree this box's own, where they came from a box
// with the origin `from`. That may be of another workspace with the same base. They keep
// their times. A compiled file that may hold the origin in a form that cannot be rewritten is
// removed, and `*has_removed` is then set. No command may be writing meanwhile.
MUST_CHECK Error *relocate_files(Box *box, Arena *arena, const char *from, bool *has_removed);
