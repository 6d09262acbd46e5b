// What failing probes say of the fault's place, beyond their coverage.
#pragma once

#include "repair/spectrum.h"

// Raises the suspicion of the lines in a sanitizer's stack and of the functions around them, and of
// a function that a test's title names in braces, as in "adds {sum}".
void hints_apply(const Session *session, const Switchboard *board, Spectrum *spectrum);
