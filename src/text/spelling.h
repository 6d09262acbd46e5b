// What a misspelt word was meant to be.
#pragma once

#include "base/str.h"

// The one of `words`, which has single spaces between them, that `typed` most resembles. NULL when
// none is close.
const char *spelling_nearest(Arena *arena, Str typed, const char *words);
