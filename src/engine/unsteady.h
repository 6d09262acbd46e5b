// Naming the tests and cases whose verdict depends on more than the code.
#pragma once

#include "engine/study.h"

// Lists them, and adds a note for each. It runs plain builds to tell the kinds apart, and says what
// it knows when the time is up.
UnsteadyTests unsteady_list(const Study *study, const Spectrum *spectrum, Strings *notes);
