// Telling that a project is written in a language that darn does not support.
#pragma once

#include "base/str.h"

// The name of the language with the most files beneath `root`, or NULL when darn's have as many.
const char *other_language_find(Arena *arena, const char *root);
// How many files are in darn's languages. Headers do not count, since they may be of C++.
size_t other_language_count_own(Arena *arena, const char *root);
