// What the files that implement repair/localise/coverage.h share.
#pragma once

#include "repair/localise/coverage.h"

#include <stdatomic.h>

typedef struct {
    SpectrumLimits used;
    bool path_varies, verdict_varies;
    bool is_cut; // see CoverageRun.most_seconds
} CoverageMeasure;

typedef struct {
    CoverageRequest request;
    Session *session;
    Spectrum *spectrum;
    Indexes probes;            // those that are measured
    CoverageMeasure *measures; // by probe
    Outcome unseen;            // covers the marks that every probe is taken to reach
    Arena **kept;              // by probe, for what a lane adds to the spectrum
    double most_seconds;       // for each of `probes`, beyond which it is left out; 0 for no limit
    atomic_long *spent;        // their milliseconds so far, with `most_seconds`
} CoverageRun;

SpectrumLimits coverage_generous_limits(const CoverageRun *run, size_t probe);
// Runs a probe once, with coverage.
MUST_CHECK Error *coverage_run_probe(const CoverageRun *run, Lane *lane, Arena *arena, size_t probe,
                                     bool is_fresh, Outcome *outcome);
// Sets the profiles and measures of these probes.
MUST_CHECK Error *coverage_measure(CoverageRun *run, Arena *arena, Indexes probes);

// Sets `run->probes`, and marks the others as ignored.
void coverage_choose_probes(CoverageRun *run, Arena *arena);
// Leaves the probe to the plain build, until it refutes a patch.
void coverage_leave_out(const CoverageRun *run, size_t probe);
// Ignores those that have proved slow, now that they are measured.
void coverage_drop_slow_probes(CoverageRun *run);

// Finds out why a measure varies: the probe is flaky, or it leaks state.
MUST_CHECK Error *coverage_explain_variation(CoverageRun *run, Arena *arena);
// Finds out why a verdict is not that of the first run: the probe is flaky, or depends on the order
// of the tests.
MUST_CHECK Error *coverage_explain_disagreement(CoverageRun *run, Arena *arena);
// Raises the suspicion of the lines in a sanitizer's stack and of the functions around them, and of
// a function that a test's title names in braces, as in "adds {sum}".
void hints_apply(const Session *session, const MutantSchema *schema, Spectrum *spectrum);
