// One subject, with the unedited version and some patched ones all kept warm.
#pragma once

#include "engine/appraise/appraise.h"
#include "engine/covered.h"

typedef struct Audition Audition;

// One applicant's part in it.
typedef struct Performer {
    Applicant *applicant;
    ChangeParts parts;
    const char *place; // of the function that runs; NULL for the request's subject
    Strs test_inputs;  // what the tests that the patch mends pass to that function
    // Each further function that the patch changes has a performer, with a copy of the applicant.
    Array(struct Performer *) further;
    Audition *audition; // NULL when it could not be run
    Arena *arena;
    Specimen specimen;
    Asker asker;
    Error *error;

    Response *responses; // by input
    uint64_t behaviour;  // a hash of them
    size_t unreached;    // statements, by any input
    Map reached;         // the marks of the others
    size_t *violations;  // by guess
} Performer;

typedef Array(Performer *) Performers;

struct Audition {
    Arena *arena;
    Config config;
    Session *session;
    Program own_program;
    const Program *program;
    Canvass canvass;
    Strs inputs; // the examples first
    Response *unedited;
    size_t unreached;
    Tallies guesses;
    Performers performers;
};

// Runs the performers. `audition->config` names the subject; `program` is NULL unless that is the
// request's own. Close it even when this fails.
MUST_CHECK Error *audition_open(const AppraisalRequest *request, const Program *program,
                                Audition *audition);
void audition_close(Audition *audition, Stats *stats);

// With a NULL performer, of the unedited version.
MUST_CHECK Error *audition_ask(Audition *audition, Performer *performer, Str input,
                               Response *response);
bool audition_agree(Audition *audition, const Response *a, const Response *b);
// The smallest input that it finds, starting from those that ran, on which two versions differ. Its
// data is NULL when they agree on all of those.
MUST_CHECK Error *audition_tell_apart(Audition *audition, Performer *first, Performer *second,
                                      Str *input);

// Sets the performer's `changes_when` and `example`; see footprint.c.
MUST_CHECK Error *footprint_explain(Arena *arena, const Request *request, Performer *performer);
// Adds the penalties that the performers of one audition have earned, and their doubts.
void weigh_performers(Arena *arena, const AppraisalRequest *request, Audition *audition);
// Sets the strength and its reason.
void weigh_strength(Arena *arena, const AppraisalRequest *request, Applicant *applicant);
// Finds inputs that tell the heads of the groups apart, and sets their `difference`.
MUST_CHECK Error *dilemmas_find(Arena *arena, Performers heads, Dilemmas *dilemmas);

// coverage.c
// Sets `not_covered`, and takes in what the further functions showed against the patch. Patches
// then have one `behaviour` only if they agree in all their parts.
void coverage_settle(Arena *arena, const AppraisalRequest *request, Performer *performer);
// Once the footprints are known: keeps the condition only if it covers the patch, and else lists
// the `effects`.
void coverage_describe(Arena *arena, Performer *performer);

typedef Array(Audition *) Auditions;

// Where there are only tests: an unopened audition for each function that is patched, with the
// arguments that the tests pass as its examples. The other performers get an obstacle.
MUST_CHECK Error *auditions_by_function(Arena *arena, const AppraisalRequest *request,
                                        Performers performers, Auditions *auditions);
