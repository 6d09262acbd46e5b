// Where the time went, for a search that it ended before the first candidate.
#pragma once

#include "engine/study.h"

// Call it while the study is open, also when opening it was stopped.
Overrun timing_overrun(const Study *study);
