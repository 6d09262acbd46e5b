// Users' text, made safe to show: a control character, a mark that reorders text, or a byte that is
// not UTF-8 becomes an escape such as \x1b, and secrets are masked.
#pragma once

#include "base/str.h"

// On one line. Tabs stay.
const char *printable(Arena *arena, Str text);
// Keeps tabs and line ends, each of which becomes "\n".
const char *printable_lines(Arena *arena, Str text);
// As `printable`, cut to `most` characters with "..." as the last three.
const char *printable_within(Arena *arena, Str text, size_t most);

// The characters in printable text.
size_t printable_width(const char *text);
