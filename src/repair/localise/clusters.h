// Failing tests, clustered by the fault that they seem to share, so that each fault is localised
// and searched for whatever else fails. The tests that reach the most suspicious statement are one
// cluster, and the rest are ranked again without them. Clusters that point at one function are one.
#pragma once

#include "repair/localise/spectrum.h"
#include "repair/program.h"

// Sets the spectrum's `clusters` and each failing test's, from the profiles. Cases and relations
// all run one subject, so a suite that has any is not clustered.
void clusters_find(Arena *arena, const MutantSchema *schema, Spectrum *spectrum);
// Sets them where no coverage is known: the tests of one file are a cluster.
void clusters_by_file(Arena *arena, Spectrum *spectrum);

// The cluster whose test should first judge an edit at these marks: on turn 0 the one that suspects
// them most, then the next. False when this turn has nothing to add to the earlier ones.
bool clusters_choose_lead(const Spectrum *spectrum, Indexes marks, size_t turn, size_t *cluster);

// What a partial fix leaves failing.
typedef enum {
    REMAINDER_RELATED,   // some failure may be of the same fault, which is then not mended
    REMAINDER_OTHER,     // all have other causes, and some reach editable code
    REMAINDER_LOAD_TIME, // all have other causes, at most in code that runs while loading
    REMAINDER_MACHINE,   // all lack something of the machine
} ClusterRemainder;

// `spectrum` is that of the unedited program, and `judgements` are the version's, by probe.
ClusterRemainder clusters_remainder(const Program *program, const Spectrum *spectrum,
                                    const Version *version, const Judgement *judgements);
