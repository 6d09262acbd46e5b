// What a folder with no test runner is probably meant to run.
#pragma once

#include "project/config.h"

// Fills in the cases and the program that `flags` lack, where the folder at `root` leaves no doubt:
// a folder of cases with a usual name, and one script, or C files with one `main`.
void guess_subject(Arena *arena, const char *root, Flags *flags);
// For C that no build shows the flags of: an -I for each folder that holds a header.
Strings guess_compiler_flags(Arena *arena, const char *root);
