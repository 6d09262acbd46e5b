// Finding a file's habits.
#pragma once

#include "lang/unit.h"

// Each habit is what most of the file does.
Style style_of(Arena *arena, const Unit *unit);
