// The tokens that BNF and ISLa share.
#pragma once

#include "base/str.h"

// Moves the double-quoted text that starts `rest` to `text`. Returns NULL, or else what is wrong.
// \xHH and \uHHHH are characters, but \udcHH is the byte HH.
const char *literal_read(Arena *arena, Str *rest, Str *text);
// The size of the name, such as "<digit>", that starts `text`; 0 when none does.
size_t nonterminal_size(Str text);
// What follows the white space and the comments that start `text`.
Str blanks_skip(Str text);
