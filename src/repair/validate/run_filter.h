// Rejecting a candidate by a few of the runs that a failing test makes, without running the test;
// see repair/localise/runs.h. Nothing passes here.
//
// A candidate is rejected when it changes no run, or makes one crash or hang. At first it must also
// seem to mend a suspect, and to leave the other runs alone. That only defers it: deep rounds try
// every edit again without, as does a quick round's second turn where the suspects are not evident.
#pragma once

#include "repair/validate/decide.h"

// `trial` is the candidate's trial of the probe. Appends the rows of each run to `record`, as
// site_record_append does.
MUST_CHECK Error *run_filter_rejects(Decider *decider, const Candidate *candidate, size_t probe,
                                     const Trial *trial, Buffer *values, SiteRecord *record,
                                     bool *is_rejected);
