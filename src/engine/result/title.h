// Where a test's title stands in the text of its file.
#pragma once

#include "text/source.h"

// The second test with a title has " #2" after it, and so on. Removes that and returns the number,
// or 1 when there is none.
size_t title_take_rank(Str *title);

// The last part of the title that is there, each after the one before. Empty and at 0 when none
// is. Takes NULL.
Span title_find(Str text, const char *title);
