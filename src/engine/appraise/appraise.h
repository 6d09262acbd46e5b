// Running patches that pass on generated inputs, to drop, group, rank and explain them.
#pragma once

#include "engine/engine.h"
#include "oracle/session.h"
#include "project/changeset.h"
#include "repair/program.h"

typedef struct {
    Sources files; // laid over the unedited project
    double cost;
    size_t edits;
    size_t serial; // the caller's own
    // Only for a patch from elsewhere: the whole of it, and what the tests did with it.
    const Changeset *changeset;
    const struct Exercise *exercise;

    Appraisal appraisal;
    bool is_dropped; // it newly crashes or hangs, and another does not
} Applicant;

typedef Array(Applicant) Applicants;

typedef struct {
    const Request *request;
    const Session *session; // which has the baseline of the unedited project, and is at rest
    const Program *program;
    size_t flavour;
    size_t top;      // the groups to explain
    bool is_decided; // the patches have met relations or a reference
    bool is_foreign; // they are not darn's own, so a large one is not suspect
    bool is_static;  // run nothing, and judge by cost alone
    Stats *stats;    // gets the runs and the builds
} AppraisalRequest;

// Sorts the applicants, the best first and the dropped last. Whatever stops it from running them is
// their `obstacle`; so is an ERROR_STOPPED, which it also returns.
MUST_CHECK Error *appraise(Arena *arena, const AppraisalRequest *request, Applicants *applicants,
                           Dilemmas *dilemmas);
