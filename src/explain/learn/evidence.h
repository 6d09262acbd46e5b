// The inputs that have run, and what they showed. Once it has ended, by the Stop or by an error,
// nothing more runs, so that its users need to check for that only in their loops.
#pragma once

#include "explain/explain.h"
#include "explain/learn/tuning.h"
#include "explain/predicate/rewrite.h"
#include "inputs/edges.h"

#include "base/map.h"

typedef struct {
    const View *view;
    const Comparison *comparison;
    bool differs;
    bool is_reachable;     // see domain_is_reachable
    bool is_shrunk;        // it was shrunk, so all that is in it may matter
    bool was_mispredicted; // some hypothesis got it wrong
} EvidenceSample;

typedef Array(EvidenceSample *) EvidenceSamples;

typedef struct {
    Arena *arena; // for what is kept
    const ExplainRequest *request;
    TuningBudget budget;
    const InputModel *model;
    Random random;
    Rewriter rewriter; // its arena is scratch, which evidence_reset_scratch empties
    Edges *edges;
    Comparator comparator; // the request's, under corpus_guard
    Values constants;      // the request's, then the domain's
    EvidenceSamples samples;
    EvidenceSamples sides[2]; // the same, by whether they differ
    Map seen;
    size_t reached;
    size_t unkept;           // valid inputs that did not differ, and are not among the samples
    ExplainWitness unparsed; // an example that differs and has no view
    Error *error;
    bool is_stopped, was_hurried;
    double running_seconds;
    double holdout_seconds; // the most that is kept for measuring
} Evidence;

// `evidence` must not move.
void evidence_open(Arena *arena, const ExplainRequest *request, Evidence *evidence);
void evidence_close(Evidence *evidence);
void evidence_reset_scratch(Evidence *evidence);

bool evidence_has_ended(Evidence *evidence);
// Whether it has ended, or the time that is left is needed for measuring.
bool evidence_is_late(Evidence *evidence);
// As many of `count` runs as take only a part of the time that is left.
size_t evidence_affordable(const Evidence *evidence, size_t count);
// Runs an input, unless it has run. NULL when it is invalid, or the evidence has ended.
EvidenceSample *evidence_try(Evidence *evidence, Input input);
// Runs the input of a view. NULL when the view is NULL, the input has run or is invalid, or the
// evidence has ended.
EvidenceSample *evidence_try_new(Evidence *evidence, const View *view);
// Runs an input without keeping it, which evidence_try may do afterwards. NULL when it has run or
// is invalid, or the evidence has ended.
const Comparison *evidence_run(Evidence *evidence, Input input);
// NULL when there is none.
EvidenceSample *evidence_pick(Evidence *evidence, EvidenceSamples samples);

// Whether each version terminates in the same way on both samples.
bool samples_are_alike(const EvidenceSample *a, const EvidenceSample *b);
// One that a real caller could send is simpler than any other.
bool sample_is_simpler(const EvidenceSample *a, const EvidenceSample *b);
