// One subject of an assessment: its unedited version and the patches to it, in one differential
// tester. Also what the files of the assessment share.
#pragma once

#include "difftest/difftest.h"
#include "engine/assess/assess.h"
#include "engine/change/covered.h"

typedef struct AssessSubject AssessSubject;

enum { ASSESS_UNEDITED }; // the index of that variant

// One patch, as a variant of one subject.
typedef struct AssessVariant {
    AssessCandidate *candidate;
    ChangeParts parts;
    const char *place; // of the function that runs; NULL for the request's subject
    Inputs key_calls;  // what the tests that the patch mends pass to that function
    // One for each further function that the patch changes, each with a copy of the candidate.
    Array(struct AssessVariant *) further;

    AssessSubject *subject;         // NULL when it could not be run
    Error *error;                   // which may then say why
    size_t index;                   // in the subject's tester
    const Comparison **comparisons; // with the unedited version, by input
    uint64_t group;                 // equal for patches that no input tells apart
    size_t unreached;               // statements, by any input
    size_t *violations;             // by guess
} AssessVariant;

typedef Array(AssessVariant *) AssessVariants;

struct AssessSubject {
    Config config;
    AssessVariants patches;

    Arena *arena; // for all that follows
    Session *session;
    Program own_program;
    Difftest *difftest;
    Corpus corpus;
    Inputs inputs; // those of the corpus that the subject can be given, the examples first
    size_t unreached;
    RelationEnvironment environment;
    RelationTallies guesses;
};

typedef Array(AssessSubject *) AssessSubjects;

// subject.c
// Compares the patches of a subject that has its `config` and `patches`. `program` is NULL unless
// that is the request's own subject. Close it even when this fails.
MUST_CHECK Error *assess_open(const AssessRequest *request, const Program *program,
                              AssessSubject *subject);
// Adds its runs and builds to `stats`.
void assess_close(AssessSubject *subject, EngineStats *stats);
// A small input on which two variants differ; its data is NULL when none is known.
MUST_CHECK Error *assess_distinguish(const AssessSubject *subject, size_t first, size_t second,
                                     Input *input);

// function.c
// Where there are only tests: an unopened subject for each function that is patched, with the
// arguments that the tests pass as its examples. The other patches get an obstacle.
MUST_CHECK Error *assess_by_function(Arena *arena, const AssessRequest *request,
                                     AssessVariants patches, AssessSubjects *subjects);

// condition.c
// Sets the patch's `changes_when` and `example`.
MUST_CHECK Error *assess_explain(Arena *arena, const EngineRequest *request, AssessVariant *patch);

// weigh.c
// Adds the penalties that the patches of one subject have earned, and their doubts.
void assess_weigh(Arena *arena, const AssessRequest *request, AssessSubject *subject);
// Sets the strength and its reason.
void assess_set_strength(Arena *arena, const AssessRequest *request, AssessCandidate *candidate);

// distinguish.c
// Finds inputs that tell the best patches of the groups apart, and sets their `difference`.
MUST_CHECK Error *assess_find_inputs(Arena *arena, AssessVariants heads,
                                     DistinguishingInputs *distinguishing_inputs);

// coverage.c
// Sets `not_covered`, and takes in what the further functions showed against the patch. Patches
// then have one `group` only if they agree in all their parts.
void assess_settle_coverage(Arena *arena, const AssessRequest *request, AssessVariant *patch);
// Once the conditions are known: keeps the condition only if it covers the patch, and else lists
// the `effects`.
void assess_describe_coverage(Arena *arena, AssessVariant *patch);
