// Finding the rows of an earlier run that still hold.
#pragma once

#include "cli/batch/path.h"

// Sets the spot of each of the PATHs with these numbers that need not run again. Refuses a file
// with results that this batch would lose.
MUST_CHECK Error *resume_find(Arena *arena, const Course *course, const LineFile *file,
                              Indexes numbers, Spot *spots);
