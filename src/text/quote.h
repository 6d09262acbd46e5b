// Paths as git writes them in a diff: in double quotes, with C escapes, when they hold anything
// but printable ASCII.
#pragma once

#include "base/str.h"

// Appends `path`, quoted if it needs to be.
void quote_write(Buffer *out, Str path);
// Moves the quoted path that starts `rest` to `path`. False when no well-formed one starts it.
bool quote_read(Arena *arena, Str *rest, Str *path);

// With every byte percent-encoded but "/" and those that a URI never reserves.
const char *quote_for_uri(Arena *arena, const char *path);
