// The darn.yml that `darn init` writes.
#pragma once

#include "engine/engine.h"

// What the flags say is set. Every other usual key is there as a comment, with a value that suits
// what was detected.
Str config_template(Arena *arena, const Flags *flags, const Diagnosis *diagnosis);
