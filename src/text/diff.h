// Writing unified diffs.
#pragma once

#include "text/source.h"

// Appends a shortest line diff with three lines of context, which `git apply` and `patch -p1` take
// in the project's root. Appends nothing when the two are equal.
void diff_write(Buffer *out, const char *path, Str before, Str after);

// The runs of changed lines of a shortest line diff, as splices on `before`.
Splices diff_splices(Arena *arena, Str before, Str after);
// The splices of diff_splices, each cut down to the tokens that differ.
Splices diff_token_splices(Arena *arena, Str before, Str after);
