// What a student may be told of a patch.
#pragma once

#include "engine/engine.h"
#include "repair/version.h"

// One for each line and kind of mistake that the version mends, in the order of the source.
Hints hints_of(Arena *arena, const Version *version);
