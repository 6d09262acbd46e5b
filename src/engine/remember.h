// Entering what a command has learnt of the tests into the project's history.
#pragma once

#include "repair/localise/spectrum.h"

// Stores the verdicts and times of the baseline, unless it was not taken on the files as they are.
// With a spectrum of the unedited `units`, also what its tests reach. `is_whole` is as for
// history_add_baseline; it counts as false under `--test`.
void engine_remember(const Session *session, Units units, const Spectrum *spectrum, bool is_whole);
