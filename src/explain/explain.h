// Learning which inputs make the two sides of a Contrast differ.
#pragma once

#include "explain/plot.h"
#include "explain/predicate/formula.h"
#include "os/stop.h"

typedef enum {
    EFFORT_FULL,  // some hundreds of inputs, and up to 4,000 in search of a first that differs
    EFFORT_QUICK, // about a quarter of that, and only conditions on the input itself
} Effort;

typedef struct {
    const Domain *domain; // its examples are tried first
    // The domain's own, or one derived from it. With fields it only serves formula_isla, and may be
    // NULL.
    const Grammar *grammar;
    Contrast contrast;
    Values constants; // numbers and strings in the changed lines
    uint64_t seed;
    const Stop *stop; // may be NULL
    Effort effort;
    // The least that counts as explained, and the most rounds of refinement.
    double min_recall, min_precision;
    size_t rounds;
} Question;

// As in `Question request = {QUESTION_DEFAULTS, .domain = ...}`.
#define QUESTION_DEFAULTS .min_recall = 0.9, .min_precision = 0.6, .rounds = 10

typedef enum {
    EXPLAINED,
    UNEXPLAINED,   // some inputs differ, but the best formula is too inexact or was not measured
    NO_DIFFERENCE, // some inputs reached the change, and none differed
    NOT_EXERCISED, // no input reached the change
} ExplainStatus;

// An input that ran. The comparison lives as long as the Contrast's context.
typedef struct {
    Input input;
    const Comparison *comparison;
} Witness;

typedef Array(Witness) Witnesses;

typedef struct {
    Witness changed; // a small input that differs
    Witness same;    // a close one that does not; its comparison is NULL when none is known
} MinimalPair;

// The inputs on which the two versions terminate in one particular way each.
typedef struct {
    Str old_manner, new_manner; // equal when only the result differs
    const char *english;        // NULL when no good formula was found
    size_t count;               // among the inputs tried
    Witness example;
} Transition;

typedef struct {
    ExplainStatus status;
    // The best formula, also when UNEXPLAINED. These are NULL when there is none.
    const Formula *formula;
    const char *english;
    const char *isla; // also NULL where ISLa cannot say it
    const char *gist; // a plainer condition that is nearly right, when `english` is a pattern
    bool needs_subject;
    const Formula *approximation; // if it does: the best formula that does not

    // Measured on `measured` inputs, about half of them near misses. NAN when there were too few.
    double precision, recall;
    size_t measured;
    // False when so few inputs exist on one side that those the learner saw had to be counted.
    bool are_fresh;
    Witnesses counterexamples; // the smallest few that the formula gets wrong

    Array(MinimalPair) pairs; // a few, for different ways to meet the formula
    Array(Transition) kinds;  // the most frequent first
    Plot plot;                // empty with EFFORT_QUICK

    size_t tried;   // valid inputs that were compared
    size_t reached; // those that reached the change
    size_t differing;
    size_t rounds;
    bool everything_differs; // worth a warning: the cause is often noise
    bool was_stopped;        // the Stop cut it short, and this is the best so far
} Explanation;

// Unless it is stopped, the result depends only on the request. An ERROR_STOPPED from the contrast
// ends it like a due Stop, without an error.
MUST_CHECK Error *explain(Arena *arena, const Question *request, Explanation *explanation);

// Whether some input was seen to differ though the condition does not hold for it.
bool explanation_has_misses(const Explanation *explanation);

// As in "no-difference".
const char *explain_status_name(ExplainStatus status);
