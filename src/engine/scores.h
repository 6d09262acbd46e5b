// The scores of the relations in a subject's profile.
#pragma once

#include "engine/relations.h"
#include "repair/validate/subject_profile.h"

MUST_CHECK Error *scores_take(Arena *arena, SubjectProfile *profile, bool suggests,
                              RelationsResult *result);
