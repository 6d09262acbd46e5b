// Tells the user which setting a test needs, when it is the box that made it fail.
#pragma once

#include "oracle/lab.h"

// Call it before the baseline is taken.
void hindrance_listen(const Lab *lab);
// Sentences about the baseline that was just taken. `error` is why it could not be, or NULL; its
// hint then gets them.
Strings hindrance_notes(const Lab *lab, Arena *arena, Error *error);
