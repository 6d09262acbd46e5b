// Turning a subject's profile into duties. A few that differ in their paths become probes of the
// search; the others are a reserve, which only the patches that survive have to face.
#pragma once

#include "repair/validate/subject_profile.h"

typedef struct {
    Duties sitting, reserve;
} Panel;

#define REFERENCE_NAME "reference"

// The groups, in the order that `relation_order` asks for.
void panel_add_relations(Panel *panel, Arena *arena, SubjectProfile *profile);
// Cases whose expected outputs are what `reference` gives.
MUST_CHECK Error *panel_add_reference(Panel *panel, Arena *arena, SubjectProfile *profile,
                                      const Suite *suite, Variant *reference);
// Inputs that the unedited subject takes, and on which a patch must not crash or hang.
MUST_CHECK Error *panel_add_survival(Panel *panel, Arena *arena, SubjectProfile *profile);
// Checks that refuse a patch which satisfies the relations by saying nothing: it gives one output
// to nearly all inputs, or takes the inputs out of the relations' groups.
MUST_CHECK Error *degeneracy_add_duties(Panel *panel, Arena *arena, SubjectProfile *profile);
