// The inputs that have run, and what they showed. Once it has ended, by the Stop or by an error,
// nothing more runs, so that its users need to check for that only in their loops.
#pragma once

#include "explain/explain.h"
#include "explain/rewrite.h"
#include "explain/tuning.h"

#include "base/map.h"

typedef struct {
    const View *view;
    const Comparison *comparison;
    bool differs;
    bool is_core;    // it was shrunk, so all that is in it may matter
    bool is_telling; // some hypothesis got it wrong
} Sample;

typedef Array(Sample *) Samples;

typedef struct {
    Arena *arena; // for what is kept
    const Question *question;
    Allowance allowance;
    const Schema *schema;
    Random random;
    Writer writer;    // its arena is scratch, which evidence_tidy empties
    Values constants; // the question's, then the domain's
    Samples samples;
    Samples sides[2]; // the same, by whether they differ
    Map seen;
    size_t reached;
    Witness stray; // an example that differs and has no view
    Error *error;
    bool is_stopped, was_hurried;
    double running_seconds;
    double exam_seconds; // the most that is kept for measuring
} Evidence;

// `evidence` must not move.
void evidence_open(Arena *arena, const Question *question, Evidence *evidence);
void evidence_close(Evidence *evidence);
void evidence_tidy(Evidence *evidence);

bool evidence_has_ended(Evidence *evidence);
// Whether it has ended, or the time that is left is needed for measuring.
bool evidence_is_late(Evidence *evidence);
// As many of `count` runs as take only a part of the time that is left.
size_t evidence_affordable(const Evidence *evidence, size_t count);
// Runs an input, unless it has run. NULL when it is invalid, or the evidence has ended.
Sample *evidence_try(Evidence *evidence, Input input);
// Likewise, but NULL for a NULL view, and for an input that has run.
Sample *evidence_try_new(Evidence *evidence, const View *view);
// NULL when there is none.
Sample *evidence_pick(Evidence *evidence, Samples samples);

// Whether the sides end in the same pair of manners on both.
bool samples_are_alike(const Sample *a, const Sample *b);
bool sample_is_simpler(const Sample *a, const Sample *b);
