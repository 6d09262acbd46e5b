// A first darn.yml.
#pragma once

#include "engine/engine.h"

// What the flags say is set. Every other usual key is there as a comment, with a value that suits
// what was detected.
Str draft_config(Arena *arena, const Flags *flags, const Diagnosis *diagnosis);
