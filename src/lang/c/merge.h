// Joining the facts of one file under two sets of macros.
#pragma once

#include "lang/c/facts.h"

// Adds the code that only `other` compiles, where it is whole functions or statements. A name that
// only one of the two has is confined to that one's own code, and what the two lay out or evaluate
// differently is marked as varying, in both.
void facts_merge(Arena *arena, Facts *facts, const Facts *other);
