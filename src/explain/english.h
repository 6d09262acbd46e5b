// Phrases in words.
#pragma once

#include "explain/phrase.h"

// Of a condition or a number, as in "y < x < z" or "len(xs)".
const char *english_of(Arena *arena, const Phrase *phrase);
