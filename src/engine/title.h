// Where a test's title stands in the text of its file.
#pragma once

#include "text/source.h"

// The last part of the title that is there, each after the one before. Empty and at 0 when none
// is. Takes NULL.
Span title_find(Str text, const char *title);
