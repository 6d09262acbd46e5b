// Splitting a command line or a variable such as CFLAGS into words.
#pragma once

#include "base/str.h"

// Splits at spaces outside quotes, and takes quotes and backslashes away, as a shell would. Nothing
// is expanded. Takes NULL. False when a shell would do more: expand, redirect or join commands.
bool words_split(Arena *arena, const char *text, Strings *words);
