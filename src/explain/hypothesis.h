// Learning formulas from the evidence so far.
#pragma once

#include "explain/evidence.h"
#include "explain/phrase.h"

typedef struct {
    const Phrase *earlier; // a formula to improve on, or NULL
    const Sample *like; // unless NULL, only inputs that differ as this one does count as differing
    size_t most_atoms;
    bool is_brief; // leave out atoms that mend only a few samples
    bool uses_subject;
    size_t *pattern_tries; // as in Lesson
} Aim;

// The formula lives in the evidence's arena.
const Phrase *hypothesis_learn(Evidence *evidence, Aim aim);

typedef struct {
    size_t hits;   // it holds, and the sides differ
    size_t alarms; // it holds, but they do not
    size_t misses; // it fails, but they do
    Samples wrong; // the alarms and the misses, the simplest first
} HypothesisRecord;

// How a formula does on some samples. `like` is as in Aim.
HypothesisRecord hypothesis_test(Evidence *evidence, const Phrase *truth, Samples samples,
                                 const Sample *like);
// NAN when the formula held for none, or when none differed.
double record_precision(const HypothesisRecord *record);
double record_recall(const HypothesisRecord *record);
bool record_meets_floors(const HypothesisRecord *record, const Question *question);
