// Generating tests from a subject's profile. A few that differ in their paths become probes of the
// search; the others are a reserve, which only the patches that survive have to pass.
#pragma once

#include "repair/validate/subject_profile.h"

typedef struct {
    Oracles probes, reserve;
} GeneratedTests;

#define REFERENCE_NAME "reference"

// The groups, in the order that `relation_order` asks for.
void generated_add_relations(GeneratedTests *tests, Arena *arena, SubjectProfile *profile);
// Cases whose expected outputs are what `reference` gives.
MUST_CHECK Error *generated_add_reference(GeneratedTests *tests, Arena *arena,
                                          SubjectProfile *profile, const Suite *suite,
                                          Variant *reference);
// Inputs that the unedited subject takes, and on which a patch must not crash or hang.
MUST_CHECK Error *generated_add_survival(GeneratedTests *tests, Arena *arena,
                                         SubjectProfile *profile);
// Checks that refuse a patch which satisfies the relations by saying nothing: it gives one output
// to nearly all inputs, or takes the inputs out of the relations' groups.
MUST_CHECK Error *generated_add_variety(GeneratedTests *tests, Arena *arena,
                                        SubjectProfile *profile);
