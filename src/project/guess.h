// What a folder with no test runner is probably meant to run.
#pragma once

#include "project/config.h"

// Fills in the cases and the program that `flags` lack, where the folder at `root` leaves no doubt:
// a folder of cases with a usual name, and one script, or C files with one `main`.
void guess_subject(Arena *arena, const char *root, Flags *flags);
