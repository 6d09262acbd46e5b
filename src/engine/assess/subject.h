// One subject of an assessment: its unedited version and the patches to it, in one differential
// tester. Also what the files of the assessment share.
#pragma once

#include "difftest/functions.h"
#include "engine/assess/assess.h"
#include "engine/change/covered.h"

typedef struct AssessSubject AssessSubject;

// The index of that variant, and of the one whose calls of a function are captured.
enum { ASSESS_UNEDITED, ASSESS_SOURCE };

// The earlier a kind, the more an input of it counts.
typedef enum {
    INPUT_KEY,         // a call that a test makes which the patch mends
    INPUT_PASSING,     // another call that a test makes, or an example or case of a subject
    INPUT_NEAR,        // generated, with the habits of those
    INPUT_EDGE,        // generated, and one that a caller could send, though it is extreme
    INPUT_UNREACHABLE, // it varies an object's state or a global, perhaps as no caller could
} InputKind;

typedef enum {
    DOUBT_NONE,
    DOUBT_SLIGHT, // an odd result, or a new failure on no input nearer than INPUT_EDGE
    DOUBT_EXCEPTION,
    DOUBT_CRASH, // or a hang
    DOUBT_FLAW,
} DoubtGrade;

// What the runs showed of a patch, besides what its assessment tells the user.
typedef struct {
    DoubtGrade doubt;
    size_t generated, changed_generated; // of INPUT_NEAR
    size_t broken_guesses;               // that are likely to be true
    bool has_dead_code, still_crashes;
    // Inputs whose result it changes, as comparison_show has them; or NULL.
    const char *passing_witness, *untested_witness;
} RunEvidence;

// One patch, as a variant of one subject.
typedef struct AssessVariant {
    AssessCandidate *candidate;
    ChangeParts parts;
    const char *place;             // of the function that runs; NULL for the request's subject
    const char *path, *definition; // that it stands for, as compared_add takes them
    Strings left_out;              // such definitions, of which some changed code does not run
    // One for each further function that the patch changes, each with a copy of the candidate.
    Array(struct AssessVariant *) further;

    AssessSubject *subject;         // NULL when it could not be run
    Error *error;                   // which may then say why
    size_t index;                   // in the subject's tester
    const Comparison **comparisons; // with the unedited version, by input
    uint64_t group;                 // equal for patches that no input tells apart
    size_t unreached;               // statements, by any input
    size_t *violations;             // by guess
    bool is_explained;

    RunEvidence evidence;
    double rival_odds;         // of the other groups against its own, by their costs
    const char *rival_witness; // an input on which the next group differs, or NULL
} AssessVariant;

typedef Array(AssessVariant *) AssessVariants;

struct AssessSubject {
    AssessVariants patches;
    const char *path, *name; // of a function; NULL for a program
    // It is a function that the project's tests call. Its variants may then share a lane, so going
    // from one patch to another costs a build.
    bool is_function;
    Functions *functions;
    FunctionsSubject opened;

    Arena *arena; // for all that follows
    Difftest *difftest;
    BehaviourReader reader;
    Corpus corpus;
    Inputs inputs;    // those of the corpus that the subject can be given, the examples first
    InputKind *kinds; // by input
    size_t unreached;
    RelationEnvironment environment;
    RelationTallies guesses;

    // Only the request's own subject has these.
    Config config;
    Session *session;
};

typedef Array(AssessSubject *) AssessSubjects;

// What an assessment keeps open.
typedef struct {
    AssessSubjects subjects;
    Functions *functions; // may be NULL
} AssessHeld;

// assess.c
// Takes in how the comparison of a subject ended: its patches get their obstacles and penalties.
// Returns the error only if it is an ERROR_STOPPED.
MUST_CHECK Error *assess_settle_subject(Arena *arena, const AssessRequest *request,
                                        AssessSubject *subject, const Error *error);

// subject.c
// Whether its calls carry so many values that each is slow to make.
bool assess_has_large_calls(const AssessSubject *subject);
// Compares the patches on the request's own subject. Close it even when this fails.
MUST_CHECK Error *assess_open(Arena *arena, const AssessRequest *request, AssessSubject *subject);
// Compares the patches of a subject that has its arena, tester, reader and the corpus's domain.
// A function's patches are explained here too, while each is loaded.
MUST_CHECK Error *assess_compare(Arena *arena, const AssessRequest *request,
                                 AssessSubject *subject);
// Adds its runs and builds to `stats`.
void assess_close(AssessSubject *subject, EngineStats *stats);
// An input as code, and with `comparison` what both sides did on it. It says so if its state may be
// unreachable. `patch` is the one that is loaded.
const char *assess_show(Arena *arena, const AssessVariant *patch, Input input,
                        const Comparison *comparison);
// Whether two patches of one subject differ on one of its inputs.
MUST_CHECK Error *assess_differ(const AssessVariant *first, const AssessVariant *second,
                                size_t input, bool *differ);

// function.c
// Where there are only tests: compares the patches on the calls of each function that they change.
// The others get an obstacle.
MUST_CHECK Error *assess_by_function(Arena *arena, const AssessRequest *request,
                                     AssessVariants patches, AssessHeld *held);

// condition.c
// Sets the patch's `example`, and where that is worth the runs its `changes_when`. It does neither
// twice. `is_best` says that the patch ranks first, as far as is known.
MUST_CHECK Error *assess_explain(Arena *arena, const EngineRequest *request, AssessVariant *patch,
                                 bool is_best);

// doubt.c
// Counts what a compared patch changes, and finds the gravest doubt.
void assess_find_doubts(Arena *arena, const AssessSubject *subject, AssessVariant *patch);

// weigh.c
// Adds the penalties that the patches of one subject have earned.
void assess_weigh(const AssessRequest *request, AssessSubject *subject);

// label.c
// Sets the strength of a ranked patch, with its reason and what the model made of it.
void assess_label(Arena *arena, const AssessRequest *request, AssessVariant *patch);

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
