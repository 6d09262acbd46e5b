// Some functions of a project as subjects, in several versions. The calls that the project's tests
// make to them are captured, and then made again, and varied, in each version.
#pragma once

#include "difftest/difftest.h"

typedef struct Functions Functions;

typedef struct {
    Sources files;   // laid over the project
    Units units;     // parsed from those; they hold its functions
    Nodes changed;   // marked statements of the units, which calls should reach; may be empty
    Nodes functions; // by function: its NODE_FUNCTION, or NULL where this version lacks it
} FunctionsVersion;

typedef struct {
    // Its lanes are used until functions_close. Where the runner builds in the tree, it must have
    // made a plain build. NULL for a project with no tests.
    const Session *session;
    const Target *target; // the session's, or one that only parses
    Stop *stop;
    Array(FunctionsVersion) versions; // the others are compared with the first
    Strings names;                    // by function, as in "Cart.add"
    size_t source;                    // the version whose calls are captured
    Probes key_tests;                 // the new, failing or flipped ones, whose calls matter most
    Probes tests; // the others, the likeliest first; as few are run as give enough calls
    ObserveOptions observed;
    bool locates_change; // as in DifftestRequest
    // Chooses the one of a function's changed statements at which values are watched. May be NULL.
    const Node *(*watch)(Arena *arena, Nodes statements, Nodes *atoms);
    bool is_hasty; // fewer tests are run
    size_t jobs;
    bool builds_singly; // as in DifftestRequest
} FunctionsRequest;

// What the tests showed of one function.
typedef struct {
    Inputs calls;     // the most telling first
    Inputs key_calls; // those of them that the key tests make
    size_t tests;     // that call it
    bool is_known;    // it had a hook and every test ran, so with no `tests` none calls it
} FunctionsCalls;

// One function, ready to be compared. It lives until functions_close.
typedef struct {
    const char *obstacle; // why it cannot be, as in "no test calls it"; the rest is then empty
    Difftest *difftest;   // its variants are the versions; see difftest_error
    Domain domain;
    BehaviourReader reader;
    Inputs calls, key_calls;
    bool is_alone; // it runs as a `function:` subject, and not in the project's tests
    // Where the obstacle is that a version does not build or load, that error and its version.
    const Error *error;
    size_t broken;
} FunctionsSubject;

// Builds the source version with hooks, and captures calls. Close it even when this fails. It lives
// in `arena`, and what the request points to must last as long.
MUST_CHECK Error *functions_open(Arena *arena, const FunctionsRequest *request,
                                 Functions **functions);
// Adds the runs and builds of any sessions of its own to `*work`, which may be NULL. Takes NULL.
void functions_close(Functions *self, SessionWork *work);

FunctionsCalls functions_calls(const Functions *self, size_t function);
// The first of these builds the other versions. Versions may share a lane, so the variants of a
// subject must be run on one thread, and run fastest one after the other.
MUST_CHECK Error *functions_subject(Functions *self, size_t function, FunctionsSubject *subject);
// Has the subject's reader write this input as the shortest code that rebuilds it, which takes a
// call. Sets `*example` as difftest_example does, for the version whose calls were captured.
MUST_CHECK Error *functions_describe(Functions *self, const FunctionsSubject *subject, Input input,
                                     CallExample *example);
// Ends what runs a subject, ahead of functions_close. Its comparisons stay.
void functions_release(Functions *self, const FunctionsSubject *subject);
