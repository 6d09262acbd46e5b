// Giving a subject an input that is no case's, and reading what it did.
#pragma once

#include "run/runner.h"

enum { INPUT_OUTPUT_LIMIT = 256 << 10 };

// The probe for an input as inputs/domain.h has them. Fails when the subject cannot take it.
MUST_CHECK Error *subject_probe(Arena *arena, const Target *target, Str input, Probe *probe);
