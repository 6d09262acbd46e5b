// Running patches that pass on generated inputs, to drop, group, rank and explain them.
#pragma once

#include "difftest/function.h"
#include "engine/session.h"
#include "project/changeset.h"
#include "repair/search/screen.h"

// What a project's tests do with the code that a patch from elsewhere changes.
typedef struct {
    Strings flipped;            // the tests that pass with the patch, and not on the old code
    Strs texts;                 // of those tests
    FunctionSubjects functions; // those that it changes
    Strings notes;              // on the changed code that no test builds or runs
    const char *unrun;          // the first of those, as a phrase; or NULL
} PatchTrace;

// A patch that passes its tests.
typedef struct {
    Sources files; // laid over the unedited project
    double cost;
    size_t edits;
    size_t serial; // the caller's own
    Screening screening;
    bool is_recent; // it edits a line that was changed last
    // Only for a patch from elsewhere: the whole of it, and what the tests did with it.
    const Changeset *changeset;
    const PatchTrace *trace;

    PatchAssessment assessment;
    bool is_dropped; // it has a flaw, or newly crashes or hangs, and another does not
} AssessCandidate;

typedef Array(AssessCandidate) AssessCandidates;

typedef struct {
    const EngineRequest *request;
    const Session *session; // which has the baseline of the unedited project, and is at rest
    const Program *program;
    size_t flavour;
    size_t top;         // the groups to explain
    bool is_decided;    // the patches have met relations or a reference
    bool is_foreign;    // they are not darn's own, so a large one is not suspect
    bool is_static;     // run nothing, and judge by cost alone
    EngineStats *stats; // gets the runs and the builds
} AssessRequest;

// All that is known of a patch with that flaw before it is assessed.
PatchAssessment assess_flaw(Arena *arena, Flaw flaw);

// Sorts the candidates, the best first and the dropped last. Whatever stops it from running them is
// their `obstacle`; so is an ERROR_STOPPED, which it also returns.
MUST_CHECK Error *assess_patches(Arena *arena, const AssessRequest *request,
                                 AssessCandidates *candidates,
                                 DistinguishingInputs *distinguishing_inputs);
