// Duties that refuse a patch which satisfies the relations by saying nothing: it gives one output
// to nearly all inputs, or takes the inputs out of the relations' groups.
#pragma once

#include "repair/panel.h"

#define VARIETY_NAME "variety of outputs"
#define EXERCISE_NAME "use of the relations"

MUST_CHECK Error *degeneracy_add_duties(Panel *panel, Arena *arena, SubjectProfile *profile);
