// Phrases in words.
#pragma once

#include "explain/phrase.h"

const char *english_of(Arena *arena, const Phrase *truth);
