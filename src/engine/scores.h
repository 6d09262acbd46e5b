// The scores of the relations that a canvass has tried.
#pragma once

#include "engine/relations.h"
#include "repair/canvass.h"

MUST_CHECK Error *scores_take(Arena *arena, Canvass *canvass, bool suggests,
                              RelationsResult *result);
