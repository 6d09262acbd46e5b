// Giving a subject an input that is no case's, and reading what it did.
#pragma once

#include "inputs/input.h"
#include "run/runner.h"

enum { INPUT_OUTPUT_LIMIT = 256 << 10 };

// The probe for an input. Fails when the subject cannot take it.
MUST_CHECK Error *subject_probe(Arena *arena, const Target *target, Input input, Probe *probe);
