// The flags of a test runner that darn does not pass on.
#pragma once

#include "run/node/framework.h"
#include "text/words.h"

// The arguments without the framework's dropped flags and options, and the values of those.
Words flags_without_dropped(Arena *arena, const NodeFramework *framework, Words words);
